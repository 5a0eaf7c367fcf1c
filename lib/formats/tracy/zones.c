#include "formats/tracy/zones.h"

#include <stdio.h>

static struct ct_strview view_of(const char *text)
{
    return (struct ct_strview){text, strlen(text)};
}

/* Names the track in a message, for when its row has another name. */
static void show_track_name(struct ct_tracy_zones *zones, const struct ct_tracy_track *track)
{
    char text[CT_TRACY_PREFIX_MAX + sizeof track->info.name + 48];

    snprintf(text, sizeof text, "cactus_trace: this is now %s%s (thread %d)", track->prefix,
             track->info.name, track->info.tid);
    ct_tracy_show_message(zones, track, CT_DEBUG, view_of(text), CT_NO_SITE);
}

void ct_tracy_declare_track(struct ct_tracy_zones *zones, struct ct_tracy_track *track,
                            const struct ct_track *info, uint64_t tick)
{
    bool same = !strcmp(track->info.name, info->name);

    track->info = *info;
    ct_tracy_prefix(&zones->rows, &info->process, track->prefix);
    track->scope = ct_hash_bytes(0, track->prefix, strlen(track->prefix));
    if (!track->row || same || ct_tracy_rows_rename(&zones->rows, track->row, info))
        return;
    track->renamed = true;
    if (track->depth && ct_tracy_select(zones, track, tick))
        show_track_name(zones, track);
}

static void leave_row(struct ct_tracy_zones *zones, struct ct_tracy_track *track)
{
    if (track->row)
        ct_tracy_rows_release(&zones->rows, track->row, track->tick);
    track->row = NULL;
    track->renamed = false;
}

void ct_tracy_end_track(struct ct_tracy_zones *zones, struct ct_tracy_track *track, uint64_t tick)
{
    /* The viewer's statistics leave out a zone of no length. */
    if (track->depth && ct_tracy_select(zones, track, CT_MAX(tick, track->tick + 1)))
        while (track->depth)
            ct_tracy_end_zone(zones, track, true);
    leave_row(zones, track);
    track->tick = 0;
}

bool ct_tracy_select(struct ct_tracy_zones *zones, struct ct_tracy_track *track, uint64_t tick)
{
    if (track->renamed && track->depth == 0)
        leave_row(zones, track);
    track->tick = CT_MAX(track->tick, tick);
    if (track->row) {
        ct_tracy_send_thread(&zones->wire, track->row->id);
        return true;
    }
    if (!(track->row = ct_tracy_rows_take(&zones->rows, &track->info, track->tick)))
        return false;
    track->tick = CT_MAX(track->tick, track->row->tick);
    ct_tracy_send_thread(&zones->wire, track->row->id);
    if (!ct_tracy_row_is_own(track->row, &track->info))
        show_track_name(zones, track);
    return true;
}

bool ct_tracy_select_library(struct ct_tracy_zones *zones, uint64_t tick)
{
    if (!zones->library.row)
        zones->library.row =
            ct_tracy_rows_add(&zones->rows, "cactus_trace", CT_TRACY_OTHER_THREADS);
    return zones->library.row && ct_tracy_select(zones, &zones->library, tick);
}

void ct_tracy_notice(struct ct_tracy_zones *zones, uint64_t tick, enum ct_level level,
                     const char *text)
{
    if (ct_tracy_select_library(zones, tick))
        ct_tracy_send_message(&zones->wire, zones->library.tick, level, view_of(text));
}

/* False if the viewer can hold no more texts. The first time, a message says so. */
static bool reserve_text(struct ct_tracy_zones *zones, const struct ct_tracy_track *track,
                         uint64_t hash)
{
    if (ct_tracy_reserve_text(&zones->keys, hash))
        return true;
    if (!zones->out_of_texts) {
        zones->out_of_texts = true;
        ct_tracy_notice(zones, track->tick, CT_WARN,
                        "cactus_trace: Tracy can hold no more texts, so new ones are left out; "
                        "connect again to see them");
        ct_tracy_send_thread(&zones->wire, track->row->id);
    }
    return false;
}

static uint64_t hash_of(struct ct_strview text)
{
    return ct_hash_bytes(1, text.text, text.length);
}

/*
 * The viewer's statistics are per source location, so each name gets its own until they run out.
 * After that a zone still shows its name, but is counted under its site, or else the overflow site.
 */
void ct_tracy_begin_zone(struct ct_tracy_zones *zones, struct ct_tracy_track *track, uint32_t site,
                         const struct ct_strview *name)
{
    struct ct_tracy_keys *keys = &zones->keys;

    track->depth++;
    if (!name && ct_tracy_reserve_location(keys, site)) {
        ct_tracy_send_begin(&zones->wire, track->tick, ct_tracy_location_key(site));
        return;
    }

    struct ct_strview label = name ? *name : view_of(ct_site(site)->name);

    if (ct_tracy_reserve_inline_location(keys, site, label)) {
        ct_tracy_send_inline_begin(&zones->wire, track->tick, ct_site(site), label);
        return;
    }
    if (!ct_tracy_reserve_location(keys, site))
        site = CT_OVERFLOW_SITE;
    ct_tracy_send_begin(&zones->wire, track->tick, ct_tracy_location_key(site));
    if (reserve_text(zones, track, hash_of(label)))
        ct_tracy_send_zone_text(&zones->wire, CT_TRACY_ZONE_NAME, label);
}

static struct ct_tracy_zone_text *innermost_text(const struct ct_tracy_track *track)
{
    struct ct_tracy_zone_text *lines = CT_SPAN_TOP(track->texts);

    return lines && lines->depth == track->depth ? lines : NULL;
}

static void add_line(struct ct_tracy_zones *zones, struct ct_tracy_track *track,
                     struct ct_strview text)
{
    struct ct_tracy_zone_text *lines = innermost_text(track);

    if (!lines) {
        if (!(lines = CT_SPAN_PUSH(track->texts)))
            return;
        *lines = (struct ct_tracy_zone_text){.depth = track->depth};
    }

    /* The viewer stores two strings: the line, and the zone's whole text so far. */
    uint64_t line = hash_of(text);
    uint64_t all = lines->count ? ct_hash(ct_hash(lines->hash) + line) : line;

    if (!reserve_text(zones, track, line) || !reserve_text(zones, track, all))
        return;
    lines->hash = all;
    lines->count++;
    ct_tracy_send_zone_text(&zones->wire, CT_TRACY_ZONE_TEXT, text);
}

bool ct_tracy_add_line(struct ct_tracy_zones *zones, struct ct_tracy_track *track,
                       struct ct_strview text)
{
    const struct ct_tracy_zone_text *lines = innermost_text(track);

    if (track->depth == 0 || (lines && lines->count >= CT_TRACY_ZONE_LINES_MAX))
        return false;
    add_line(zones, track, text);
    return true;
}

void ct_tracy_end_zone(struct ct_tracy_zones *zones, struct ct_tracy_track *track, bool cut)
{
    if (cut)
        add_line(zones, track, view_of("cut=end"));
    if (innermost_text(track))
        track->texts.depth--;
    track->depth--;
    ct_tracy_send_end(&zones->wire, track->tick);
}

void ct_tracy_show_name(struct ct_tracy_zones *zones, const struct ct_tracy_track *track,
                        enum ct_level level, uint32_t site)
{
    uint64_t key = ct_tracy_name_key(&zones->keys, site);

    if (key)
        ct_tracy_send_literal(&zones->wire, track->tick, level, key);
}

void ct_tracy_show_message(struct ct_tracy_zones *zones, const struct ct_tracy_track *track,
                           enum ct_level level, struct ct_strview text, uint32_t fallback_site)
{
    if (reserve_text(zones, track, hash_of(text)))
        ct_tracy_send_message(&zones->wire, track->tick, level, text);
    else if (fallback_site != CT_NO_SITE)
        ct_tracy_show_name(zones, track, level, fallback_site);
}

void ct_tracy_tracks_free(struct ct_tracy_track *tracks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CT_SPAN_STACK_FREE(tracks[i].texts);
    ct_free(tracks);
}
