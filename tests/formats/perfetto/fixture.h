/* Feeds a Perfetto sink single events. Times count from the window's start. */
#pragma once

#include "formats/perfetto/perfetto.h"
#include "stream/site.h"
#include "support/every_kind.h"
#include "support/test.h"

#define TRACE "trace.pftrace"

/* SQL: a time as the tests give it, and a slice's argument. */
#define TS "ts - 5000000000"
#define ARG(key) "extract_arg(arg_set_id, 'debug." key "')"
#define ARROWS                                                                                     \
    "select a.name, b.name from flow join slice a on a.id = slice_out "                            \
    "join slice b on b.id = slice_in order by b.ts"

extern struct ct_sink *sink;

void open_sink(const char *name);
void close_sink(void);

/* The window belongs to the process `pid`, whose key is the same number. */
void start(int32_t pid);
void stop(void);

void declare(uint32_t track, uint64_t time, int32_t pid, int32_t tid, const char *name);

/* `name` is that of the site. */
struct ct_event event_of(enum ct_kind kind, uint32_t track, uint64_t time, const char *name);
void put_event(struct ct_event event);
void put(enum ct_kind kind, uint32_t track, uint64_t time, const char *name, uint64_t value);
void put_text(enum ct_kind kind, uint32_t track, uint64_t time, const char *name, const char *text);
void put_span(uint32_t track, uint64_t begin, uint64_t end, const char *name);

/* Fails the test unless protoc takes the whole file for protobuf. */
void assert_well_framed(const char *name);
