/*
 * A capture is all that is sent on one connection. This turns events into Tracy's zones, plots,
 * frames and messages.
 */
#pragma once

#include "base/time.h"
#include "formats/tracy/event_text.h"
#include "formats/tracy/flow_zones.h"
#include "formats/tracy/options.h"
#include "formats/tracy/zones.h"

#define CT_TRACY_TICK_LIMIT (39 * 3600 * CT_SECOND) /* Tracy's times have 47 bits */

/* With no frames, the viewer scrolls by itself once a capture is longer than this. */
#define CT_TRACY_SCROLL_TICKS (5 * CT_SECOND)

struct ct_tracy_capture {
    bool begun; /* time zero is fixed */
    bool has_main_frames;
    bool has_crash;
    bool view_is_set;      /* see ct_tracy_capture_set_view() */
    uint64_t zero;         /* the time of tick 0 */
    uint64_t tick;         /* the latest so far */
    uint64_t connected_at; /* a tick; 0 once the zones that were open then need nothing more */
    struct ct_tracy_track *tracks; /* by number */
    size_t track_count;
    struct ct_tracy_flow_zones flows;
    struct ct_loss loss; /* events that got no row, and have not been reported yet */
    struct ct_tracy_scratch scratch;
    struct ct_tracy_zones zones;
};

/* The caller sets up `zones.wire` afterwards. */
void ct_tracy_capture_init(struct ct_tracy_capture *capture,
                           const struct ct_tracy_options *options);
void ct_tracy_capture_free(struct ct_tracy_capture *capture);

/* Fixes time zero, before the first write. Earlier events are shown at it. */
void ct_tracy_capture_begin(struct ct_tracy_capture *capture, uint64_t zero);

/* Stops and returns false at an event beyond CT_TRACY_TICK_LIMIT. */
bool ct_tracy_capture_write(struct ct_tracy_capture *capture, const struct ct_event *events,
                            size_t count);

/* For a viewer that joins in mid-window: a zone that then stays open and silent is made visible. */
void ct_tracy_capture_note_connection(struct ct_tracy_capture *capture, uint64_t time);

/* Before time zero is fixed: draws a zone that says that tracing is off. */
void ct_tracy_capture_show_tracing_off(struct ct_tracy_capture *capture);

/* Call it before events are sent. It makes the viewer show a capture that has no frames. */
void ct_tracy_capture_set_view(struct ct_tracy_capture *capture);

void ct_tracy_capture_report_loss(struct ct_tracy_capture *capture);

/* Ends a window: cuts all that is open, and forgets the tracks. */
void ct_tracy_capture_pause(struct ct_tracy_capture *capture, uint64_t time);

/* Tells the viewer that nothing more will come. `reason` is shown as a message, unless NULL. */
void ct_tracy_capture_finish(struct ct_tracy_capture *capture, const char *reason);
