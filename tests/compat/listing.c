#include "compat/listing.h"

#include <inttypes.h>
#include <string.h>

#include "stream/site.h"

static void list_text(FILE *out, const char *text, size_t length)
{
    fputs(" \"", out);
    for (size_t i = 0; i < length; i++)
        fprintf(out, text[i] >= ' ' && text[i] <= '~' && text[i] != '\\' ? "%c" : "\\x%02x",
                (unsigned char)text[i]);
    fputc('"', out);
}

static void list_string(FILE *out, const char *text)
{
    list_text(out, text, strlen(text));
}

static void list_track(FILE *out, const struct ct_track *track)
{
    const struct ct_process *process = &track->process;

    fprintf(out, " %" PRIu32 " %" PRId32, track->kind, track->tid);
    list_string(out, track->name);
    fprintf(out, " %" PRIx64 " %" PRId64 " %" PRId32, process->key, process->wall_offset,
            process->pid);
    list_string(out, process->name);
    list_string(out, process->host);
    list_text(out, (const char *)process->boot_id, sizeof process->boot_id);
}

static void list_value(FILE *out, const struct ct_event *event)
{
    const uint64_t *words = event->value.payload;

    if (event->kind == CT_TRACK)
        list_track(out, event->value.payload);
    else if (event->kind == CT_DROPPED || event->kind == CT_OVERRUN)
        for (size_t i = 0; i < event->length / sizeof *words; i++)
            fprintf(out, " %" PRIu64, words[i]);
    else if (event->kind == CT_LOG || event->kind == CT_SNAPSHOT || event->kind == CT_CRASH ||
             (event->flags & CT_TEXT))
        list_text(out, event->value.text, event->length);
    else
        fprintf(out, " %" PRIx64, event->value.id);
}

static void list_site(FILE *out, const struct ct_event *event)
{
    const struct ct_site *site = ct_site(event->site);

    if (event->site != CT_NO_SITE) {
        list_string(out, site->name);
        list_string(out, site->category);
        list_string(out, site->file);
        list_string(out, site->function);
        fprintf(out, " %" PRIu32, site->line);
    }
    fputc('\n', out);
}

void ct_list_exactly(FILE *out, const struct ct_event *events, size_t count)
{
    for (const struct ct_event *event = events; event < events + count; event++) {
        fprintf(out, "%" PRIu64 " track %" PRIu32 " thread %" PRIu32 " kind %u flags %u",
                event->time, event->track, event->thread, event->kind, event->flags);
        list_value(out, event);
        list_site(out, event);
    }
}

void ct_list_repeatable(FILE *out, const struct ct_event *events, size_t count)
{
    static const struct ct_track *tracks[CT_TRACK_MAX];

    for (const struct ct_event *event = events; event < events + count; event++) {
        const struct ct_overrun *overrun = event->value.payload;

        if (event->kind == CT_TRACK)
            tracks[event->track] = event->value.payload;
        /* Whether a pass of the drain finds a late span still open is a matter of timing. */
        if (event->kind == CT_TRACK || event->kind == CT_TRACK_END || event->kind == CT_PROGRESS ||
            (event->kind == CT_OVERRUN && (overrun->flags & CT_STILL_OPEN)))
            continue;
        fprintf(out, "%s: by %s kind %u flags %u", tracks[event->track]->name,
                tracks[event->thread]->name, event->kind, event->flags);
        if (event->kind == CT_OVERRUN)
            fprintf(out, " %" PRIu64, overrun->budget);
        else
            list_value(out, event);
        list_site(out, event);
    }
}
