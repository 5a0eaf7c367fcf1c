/*
 * Sends the zones (Tracy's word for spans), zone text and messages of one capture's tracks.
 * Whatever it is given, what it sends stays within the viewer's rules and limits.
 */
#pragma once

#include "formats/tracy/keys.h"
#include "stream/span_stack.h"

#define CT_TRACY_ZONE_LINES_MAX 64 /* the viewer copies all earlier lines for each new one */

/* The lines of text that an open zone has been sent. */
struct ct_tracy_zone_text {
    uint64_t hash;
    uint32_t depth;
    uint32_t count;
};

/* A zeroed struct is a track that shows nothing yet. */
struct ct_tracy_track {
    struct ct_tracy_row *row; /* taken at its first zone or message */
    uint64_t tick;
    uint32_t depth;
    bool renamed; /* it moves to another row once no zone is open */
    CT_SPAN_STACK(struct ct_tracy_zone_text) texts; /* only of the open zones that have text */
    uint64_t scope; /* the hash of `prefix`, which plots and frame sets are looked up under */
    char prefix[CT_TRACY_PREFIX_MAX];
    struct ct_track info;
};

struct ct_tracy_zones {
    struct ct_tracy_rows rows;
    struct ct_tracy_track library; /* the row "cactus_trace", for the library's messages */
    bool out_of_texts;
    struct ct_tracy_keys keys;
    struct ct_tracy_wire wire;
};

/* Frees an array of tracks. */
void ct_tracy_tracks_free(struct ct_tracy_track *tracks, size_t count);

/* Gives a track its name, or a new one. */
void ct_tracy_declare_track(struct ct_tracy_zones *zones, struct ct_tracy_track *track,
                            const struct ct_track *info, uint64_t tick);

/* Ends the track's open zones as cut, and releases its row. */
void ct_tracy_end_track(struct ct_tracy_zones *zones, struct ct_tracy_track *track, uint64_t tick);

/*
 * Makes the track the wire's current thread, as the calls below require, and advances its time to
 * `tick`. False if there is no row for it.
 */
bool ct_tracy_select(struct ct_tracy_zones *zones, struct ct_tracy_track *track, uint64_t tick);

/* `name` is the run-time name, or NULL. */
void ct_tracy_begin_zone(struct ct_tracy_zones *zones, struct ct_tracy_track *track, uint32_t site,
                         const struct ct_strview *name);
void ct_tracy_end_zone(struct ct_tracy_zones *zones, struct ct_tracy_track *track, bool cut);

/* Adds a line to the innermost zone's text. False if there is no zone, or it has too many lines. */
bool ct_tracy_add_line(struct ct_tracy_zones *zones, struct ct_tracy_track *track,
                       struct ct_strview text);

/* Once the viewer can hold no more texts, the name of `fallback_site` is shown, if there is one. */
void ct_tracy_show_message(struct ct_tracy_zones *zones, const struct ct_tracy_track *track,
                           enum ct_level level, struct ct_strview text, uint32_t fallback_site);
void ct_tracy_show_name(struct ct_tracy_zones *zones, const struct ct_tracy_track *track,
                        enum ct_level level, uint32_t site);

/* Selects the library's own track. */
bool ct_tracy_select_library(struct ct_tracy_zones *zones, uint64_t tick);

/* A message on that track, which stays selected. */
void ct_tracy_notice(struct ct_tracy_zones *zones, uint64_t tick, enum ct_level level,
                     const char *text);
