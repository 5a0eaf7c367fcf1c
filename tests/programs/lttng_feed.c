/* Feeds the LTTng sink model events: every kind, or with "text" strings that are not C strings. */
#include <stdio.h>
#include <string.h>

#include "formats/lttng/lttng.h"
#include "stream/site.h"
#include "support/every_kind.h"

static int write_bad_text(struct ct_sink *sink, struct ct_error *error)
{
    static char longest[CT_TEXT_MAX];
    struct ct_track track = {.tid = 7, .name = "a\xC3"};
    struct ct_event events[] = {
        ct_event_with(CT_TRACK, 0, 1, &track, sizeof track),
        ct_event_with(CT_INSTANT, 0, 2, "a\0b\xFF\"é not this", 7),
        ct_event_at(CT_BEGIN, 0, 3),
        ct_event_at(CT_END, 0, 4),
        ct_event_with(CT_INSTANT, 0, 5, longest, sizeof longest),
    };
    int code = ct_sink_start(sink, &(struct ct_window){0}, error);

    events[1].flags = events[4].flags = CT_TEXT;
    events[2].site = events[3].site = ct_site_named("site\xFE");
    if (code == 0)
        code = ct_sink_write(sink, events, CT_COUNT(events), error);
    return code ? code : ct_sink_stop(sink, 5, error);
}

int main(int argc, char **argv)
{
    bool text = argc > 1 && strcmp(argv[1], "text") == 0;
    struct ct_sink *sink = NULL;
    struct ct_error error;
    int code = ct_lttng_sink(&sink, &error);

    if (code == 0)
        code = text ? write_bad_text(sink, &error) : ct_every_kind_write(sink, &error);
    if (code)
        fprintf(stderr, "%s\n", error.text);
    ct_sink_close(sink);
    return code != 0;
}
