/*
 * The drain reads the threads' rings and packs their records into chunks. A window is the time
 * from switching tracing on to switching it off, and a pass is one reading of every ring.
 * Apart from new and free, only the drain thread (drain_thread.h) calls these.
 */
#pragma once

#include "chunk/fanout.h"

struct ct_drain;
struct ct_ring;

/* Counted since init. */
struct ct_drain_totals {
    uint64_t events; /* a span counts once */
    uint64_t dropped;
};

/* Chunks of about `chunk_bytes` at most go to `fanout`, which stays the caller's. */
struct ct_drain *ct_drain_new(struct ct_fanout *fanout, size_t chunk_bytes);
void ct_drain_free(struct ct_drain *drain);

/* Before the first window. Both are enum ct_watch; the caller cannot supply `unavailable`. */
int ct_drain_watch(struct ct_drain *drain, unsigned watch, unsigned unavailable,
                   struct ct_error *error);

/* Before the first window: from now on, each commit leaves a checkpoint in the black box. */
int ct_drain_use_black_box(struct ct_drain *drain, struct ct_error *error);

enum ct_drain_open_reason {
    CT_OPEN_AT_INIT,
    CT_OPEN_AFTER_PAUSE,
    CT_OPEN_AT_ONCE, /* right after the last window, so what the rings hold is not stale */
};

/* Begins a window, before the gates open. */
void ct_drain_open(struct ct_drain *drain, enum ct_drain_open_reason opening);

/*
 * Call it just after the gates open, and just before they close. Outside that time a span's end may
 * go unrecorded, which is no misuse.
 */
void ct_drain_note_gates(struct ct_drain *drain, bool are_open);

/* Ends it, after the gates close: reads the rest, cuts open spans, reports loss and misuse. */
void ct_drain_close(struct ct_drain *drain);

/* The second half of that, for a drain that has read all that there is to read. */
void ct_drain_cut(struct ct_drain *drain);

/* If no window is open, leaves it to exiting threads to retire their own rings. */
void ct_drain_stop_reading(struct ct_drain *drain);

bool ct_drain_is_open(const struct ct_drain *drain);

/* Reads what the rings hold. Returns how long to wait before the next pass. */
uint64_t ct_drain_pass(struct ct_drain *drain);

/* A pass that is sure to read all that was recorded before the call. Does nothing if closed. */
void ct_drain_catch_up(struct ct_drain *drain);

/* The same, and delivers all that it has read. */
void ct_drain_flush(struct ct_drain *drain);

/* Where an output may join or leave: valid from an open, flush or close until the next pass. */
struct ct_stream_point ct_drain_point(const struct ct_drain *drain);

/* No event so far is later. */
uint64_t ct_drain_last_time(const struct ct_drain *drain);

/* Adds a CT_SNAPSHOT for a trigger that no thread of the program recorded, such as a signal. */
void ct_drain_snapshot(struct ct_drain *drain, const char *reason);

/* Adds a CT_CRASH after all that has been read: on the thread of that id, or for 0 the first. */
void ct_drain_mark_crash(struct ct_drain *drain, int32_t tid, const char *cause);

/* After ct_drain_flush(): a module is about to be unloaded. */
void ct_drain_forget_sites(struct ct_drain *drain);

/* Whether waiting for an output now might cost a thread its events. */
bool ct_drain_rings_are_filling(const struct ct_drain *drain);

struct ct_drain_totals ct_drain_totals(const struct ct_drain *drain);
