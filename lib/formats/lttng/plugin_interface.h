/* The interface between the library and its LTTng plugin. The plugin cannot call the library. */
#pragma once

#include <stddef.h>

#include "stream/event.h"

/* Raise it with any change to this file, or to what it uses of event.h. */
#define CT_LTTNG_INTERFACE 3

#define CT_LTTNG_SYMBOL "cactus_trace_lttng_plugin"

/* An event, with its track and site looked up. Strings are UTF-8 with a NUL. */
struct ct_lttng_event {
    const struct ct_event *event;
    uint32_t track_kind;
    int32_t tid;         /* of the thread that recorded it */
    int32_t lane;        /* the made-up id of the lane that it is on, or 0 */
    uint8_t span_flags;  /* for a begin or an end, the flags of the begin */
    uint64_t span_value; /* likewise, its id or budget */
    const char *name;
    const char *text; /* the value of an argument, the message of a log, a snapshot's reason */
    const char *file; /* this and the next two are for logs */
    const char *function;
    uint32_t line;
    const char *kind_name; /* this and the next are for generic instants */
    const char *arguments; /* the fields, as "key=value key=value" */
};

/* The begin or end of a span that is on a thread's own track and has no flags. */
struct ct_lttng_span {
    uint64_t time;
    const char *name;
    int32_t tid;
    bool is_end;
};

struct ct_lttng_plugin {
    uint32_t interface;        /* stays first in every version */
    bool (*wants_names)(void); /* whether a session records thread_name */
    void (*fire)(const struct ct_lttng_event *event);
    void (*fire_plain_spans)(const struct ct_lttng_span *spans, size_t count);
};
