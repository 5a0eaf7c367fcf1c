#include "sql/sink.h"

#include "analysis/gap_index.h"
#include "analysis/lane_names.h"
#include "cli/xalloc.h"
#include "sql/database.h"
#include "sql/misses.h"
#include "sql/writer.h"
#include "stream/flow_matcher.h"
#include "stream/kinds.h"
#include "stream/site.h"
#include "stream/stream_state.h"

#define ROW(sql, table, ...) CT_SQL_ROW(&(sql)->writer, CT_SQL_##table, __VA_ARGS__)
#define NUMBER(value) CT_SQL_NUMBER(value)
#define NUMBER_IF(known, value) ct_cell_if(known, NUMBER(value))
#define THREAD_CELLS(info) CT_INT_CELL((info)->process.pid), CT_INT_CELL((info)->tid)
#define LOCATION_CELLS(at) THREAD_CELLS((at)->info), NUMBER_IF((at)->span_id, (at)->span_id)

/* What a span's row needs beyond its begin, which the stream state keeps. */
struct open_span {
    uint64_t id, child_time;
};

struct sql_track {
    CT_SPAN_STACK(struct open_span);
    int32_t owner; /* of a scheduler lane: its thread's id, or the lane's own until that is known */
};

struct sql_sink {
    struct ct_sink sink;
    bool owns_database;
    uint64_t start, span_count, instant_count;
    struct ct_stream_state state;
    struct sql_track *tracks; /* by number, like those of `state` */
    size_t track_capacity;
    bool *sites_written;
    size_t site_capacity;
    struct ct_flow_matcher flows;
    struct ct_gap_index gaps;
    struct ct_sql_writer writer;
    struct ct_sql_misses misses;
};

/* Where an event happened. */
struct location {
    const struct ct_track *info;
    uint64_t span_id; /* of the innermost open span, or 0 */
};

static struct sql_sink *sql_sink_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct sql_sink, sink);
}

static bool check_memory(struct sql_sink *sql, bool enough_memory)
{
    if (!enough_memory && !sql->writer.failure)
        sql->writer.failure = CT_FAIL_MEMORY(&sql->writer.error);
    return enough_memory;
}

static struct ct_cell text_of(const struct ct_event *event)
{
    return ct_bytes_cell(event->length ? event->value.text : "", event->length);
}

static struct ct_cell site_name(uint32_t site)
{
    return ct_text_cell(ct_site(site)->name);
}

static struct ct_cell name_of(const struct ct_event *event)
{
    return event->flags & CT_TEXT ? text_of(event) : site_name(event->site);
}

static struct ct_cell value_of(const struct ct_event *event)
{
    if (event->flags & CT_TEXT)
        return text_of(event);
    if (event->flags & CT_UNSIGNED) /* too large for SQLite's integers */
        return CT_REAL_CELL(REAL, (double)event->value.id);
    return event->flags & CT_REAL ? CT_REAL_CELL(REAL, event->value.real)
                                  : CT_INT_CELL(event->value.integer);
}

/* Also writes the site's row, the first time. */
static struct ct_cell site_id(struct sql_sink *sql, uint32_t number)
{
    const struct ct_site *site = ct_site(number);

    if (!check_memory(sql, CT_RESERVE(sql->sites_written, sql->site_capacity, number + 1)))
        return CT_EMPTY_CELL;
    if (!sql->sites_written[number])
        ROW(sql, SITE, NUMBER(number), ct_text_cell(site->name),
            ct_sql_text_or_null(site->category), ct_sql_text_or_null(site->file),
            NUMBER_IF(site->line, site->line), ct_sql_text_or_null(site->function));
    sql->sites_written[number] = true;
    return NUMBER(number);
}

static void put_track(struct sql_sink *sql, const struct ct_event *event)
{
    static const char *const kinds[CT_TRACK_KIND_COUNT] = {"thread", "fiber", "range", "off_cpu"};
    const struct ct_track *info = event->value.payload;
    const struct ct_process *process = &info->process;

    if (!check_memory(sql, CT_RESERVE(sql->tracks, sql->track_capacity, event->track + 1)))
        return;
    if (!ct_track_state(&sql->state, event->track)) { /* new, and not just renamed */
        sql->tracks[event->track].owner = info->tid;
        sql->tracks[event->track].depth = 0;
    }
    ROW(sql, PROCESS, CT_INT_CELL(process->pid), ct_sql_text_or_null(process->name),
        ct_sql_text_or_null(process->host), NUMBER_IF(process->wall_offset, process->wall_offset));
    ROW(sql, THREAD, THREAD_CELLS(info), ct_sql_text_or_null(info->name),
        ct_text_cell(kinds[info->kind % CT_TRACK_KIND_COUNT]));
}

static void put_span(struct sql_sink *sql, const struct ct_track_state *track,
                     const struct open_span *span, const struct ct_event *end)
{
    const struct ct_event *begin = CT_SPAN_TOP(*track);
    struct open_span *parent = CT_SPAN_TOP(sql->tracks[end->track]);
    uint64_t duration = end->time - begin->time;

    if (parent)
        parent->child_time += duration;
    ROW(sql, SPAN, NUMBER(span->id), parent ? NUMBER(parent->id) : CT_EMPTY_CELL, name_of(begin),
        NUMBER(begin->time), NUMBER(duration), THREAD_CELLS(&track->info),
        NUMBER(duration - span->child_time), NUMBER(track->depth - 1),
        NUMBER(((begin->flags | end->flags) & CT_CUT) != 0),
        NUMBER_IF(begin->flags & CT_BUDGET, begin->value.id),
        NUMBER_IF(begin->flags & CT_ID, begin->value.id), site_id(sql, begin->site));
}

/* The id of the one thread that the lane is named after, or else the lane's own id. */
static int32_t owner_by_name(const struct ct_stream_state *state, const struct ct_track *lane)
{
    int32_t owner = lane->tid;
    size_t found = 0;

    for (size_t i = 0; i < state->count; i++) {
        const struct ct_track *info = &state->tracks[i].info;

        if (state->tracks[i].live && info->process.key == lane->process.key &&
            ct_lane_is_named_after(lane->name, info->name))
            owner = found++ ? lane->tid : info->tid;
    }
    return owner;
}

static void put_sched_lane_event(struct sql_sink *sql, const struct ct_track_state *lane,
                                 const struct ct_event *event)
{
    const struct ct_track_state *thread = ct_track_state(&sql->state, event->thread);
    int32_t *owner = &sql->tracks[event->track].owner;
    const struct ct_event *begin = CT_SPAN_TOP(*lane);

    if (thread && thread != lane)
        *owner = thread->info.tid;
    else if (*owner == lane->info.tid)
        *owner = owner_by_name(&sql->state, &lane->info);
    if (event->kind == CT_END && begin)
        ROW(sql, OFF_CPU, name_of(begin), NUMBER(begin->time), NUMBER(event->time - begin->time),
            CT_INT_CELL(lane->info.process.pid), CT_INT_CELL(*owner));
}

static void put_begin_or_end(struct sql_sink *sql, const struct ct_track_state *track,
                             const struct ct_event *event)
{
    struct sql_track *spans = &sql->tracks[event->track];
    bool is_sched_lane = track->info.kind == CT_SCHED_LANE;

    if (is_sched_lane)
        put_sched_lane_event(sql, track, event);
    if (event->kind == CT_BEGIN) {
        struct open_span *span = CT_SPAN_PUSH(*spans);

        if (check_memory(sql, span))
            *span = (struct open_span){.id = ++sql->span_count};
    } else if (track->depth) {
        const struct open_span *span = CT_SPAN_POP(*spans);

        if (!is_sched_lane)
            put_span(sql, track, span, event);
    }
}

/* A flow's `note` says that one of its branches crosses a gap. */
static void put_flow(const struct ct_flow *flow, void *context)
{
    struct sql_sink *sql = context;

    ROW(sql, FLOW, NUMBER(flow->serial), site_name(flow->site), NUMBER(flow->begin_time),
        NUMBER_IF(flow->has_ended && !flow->note,
                  flow->end_time - CT_MIN(flow->begin_time, flow->end_time)),
        NUMBER(flow->id));
}

static void put_marker(struct sql_sink *sql, const struct location *at,
                       const struct ct_event *event)
{
    const uint64_t process = at->info->process.key;
    struct ct_flow *flow = ct_flow_matcher_match(&sql->flows, event, process, 0).flow;

    CT_REQUIRE_MEMORY(flow != &sql->flows.unkept);
    ROW(sql, FLOW_MARKER, flow ? NUMBER(flow->serial) : CT_EMPTY_CELL,
        ct_text_cell(ct_flow_role(event)), site_name(event->site), NUMBER(event->time),
        NUMBER(event->value.id), LOCATION_CELLS(at));
    if (flow && event->kind == CT_FLOW_END)
        flow->note |= ct_gap_index_cuts_flow(&sql->gaps, flow, process);
}

/* The row names the span that ran over, though the overrun may come while a child of it is open. */
static void put_overrun(struct sql_sink *sql, const struct ct_track_state *track,
                        struct location at, const struct ct_event *event)
{
    const struct ct_overrun *overrun = event->value.payload;
    const struct sql_track *spans = &sql->tracks[event->track];
    bool cause = overrun->flags & CT_HAS_CAUSE;

    for (size_t depth = 0; depth < spans->depth; depth++)
        if (ct_site(track->open[depth].site)->name_site == ct_site(event->site)->name_site)
            at.span_id = spans->open[depth].id;
    ROW(sql, OVERRUN, site_name(event->site), NUMBER(event->time), NUMBER(overrun->budget),
        NUMBER(overrun->elapsed), NUMBER((overrun->flags & CT_STILL_OPEN) != 0),
        NUMBER_IF(cause, overrun->preempted), NUMBER_IF(cause, overrun->blocked),
        NUMBER_IF(cause, overrun->page_faults), LOCATION_CELLS(&at));
}

/* For CT_INSTANT, which has no fields, and for each generic instant with no table of its own. */
static void put_instant(struct sql_sink *sql, const struct location *at,
                        const struct ct_event *event)
{
    struct ct_field_value fields[CT_FIELDS_MAX];
    size_t count = ct_event_fields(event, fields);
    uint64_t rowid = ++sql->instant_count; /* SQLite numbers a table's rows from 1 */

    ROW(sql, INSTANT,
        event->kind == CT_INSTANT ? name_of(event) : ct_text_cell(ct_kinds[event->kind].name),
        NUMBER(event->time), site_id(sql, event->site), LOCATION_CELLS(at));
    for (size_t i = 0; i < count; i++)
        ROW(sql, INSTANT_ARG, NUMBER(rowid), ct_text_cell(fields[i].name),
            value_of(&fields[i].as_arg));
}

static void put_point_event(struct sql_sink *sql, const struct ct_track_state *track,
                            const struct ct_event *event)
{
    const struct sql_track *spans = &sql->tracks[event->track];
    const struct location at = {&track->info, spans->depth ? CT_SPAN_TOP(*spans)->id : 0};
    const struct ct_loss *loss = event->value.payload;
    struct ct_cell time = NUMBER(event->time);

    switch (event->kind) {
    case CT_ARG:
        ROW(sql, ARG, NUMBER(at.span_id), site_name(event->site), value_of(event));
        break;
    case CT_COUNTER:
        ROW(sql, COUNTER, site_name(event->site), time, value_of(event), LOCATION_CELLS(&at));
        break;
    case CT_FRAME:
        ROW(sql, FRAME, site_name(event->site), time, LOCATION_CELLS(&at));
        break;
    case CT_LOG:
        ROW(sql, LOG, time, ct_text_cell(ct_level_name(event->flags)), text_of(event),
            site_id(sql, event->site), LOCATION_CELLS(&at));
        break;
    case CT_DROPPED:
        ROW(sql, DROPPED, time, NUMBER(loss->spans), NUMBER(loss->events), LOCATION_CELLS(&at));
        break;
    case CT_GAP: /* misses.c writes its row */
        ct_gap_index_add(&sql->gaps, track->info.process.key, event);
        break;
    case CT_OVERRUN:
        put_overrun(sql, track, at, event);
        break;
    case CT_SNAPSHOT:
        ROW(sql, SNAPSHOT, time, text_of(event), LOCATION_CELLS(&at));
        break;
    default:
        if (ct_event_is(event, CT_FLOW_MARKER))
            put_marker(sql, &at, event);
        else if (event->kind == CT_INSTANT || ct_event_is(event, CT_GENERIC_INSTANT))
            put_instant(sql, &at, event);
        break;
    }
}

static void put_event(struct sql_sink *sql, const struct ct_event *event)
{
    const struct ct_track_state *track = ct_track_state(&sql->state, event->track);

    if (event->kind == CT_TRACK)
        put_track(sql, event);
    else if (!track)
        return;
    else if (event->kind == CT_BEGIN || event->kind == CT_END)
        put_begin_or_end(sql, track, event);
    else
        put_point_event(sql, track, event);
    /* A begin or a track can fail only for lack of memory. Other failures are stray events. */
    if (!ct_stream_state_apply(&sql->state, event))
        check_memory(sql, event->kind != CT_BEGIN && event->kind != CT_TRACK);
}

static int first_failure(const struct sql_sink *sql, struct ct_error *error)
{
    if (sql->writer.failure)
        *error = sql->writer.error;
    return sql->writer.failure;
}

static int sql_start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    struct sql_sink *sql = sql_sink_of(sink);

    sql->start = window->time;
    ct_sql_execute(&sql->writer, "BEGIN");
    ct_sink_start(&sql->misses.analysis->sink, window, error);
    return first_failure(sql, error);
}

static int sql_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                     struct ct_error *error)
{
    struct sql_sink *sql = sql_sink_of(sink);

    for (size_t i = 0; i < count && !sql->writer.failure; i++)
        put_event(sql, &events[i]);
    ct_sink_write(&sql->misses.analysis->sink, events, count, error);
    return first_failure(sql, error);
}

static int sql_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct sql_sink *sql = sql_sink_of(sink);

    ct_flow_matcher_clear(&sql->flows); /* writes the rows of those that it still has */
    ct_sink_stop(&sql->misses.analysis->sink, time, error);
    ct_sql_misses_finish(&sql->misses);
    ROW(sql, TRACE, NUMBER(sql->start), NUMBER(time));
    ct_sql_commit(&sql->writer);
    return first_failure(sql, error);
}

static void sql_close(struct ct_sink *sink)
{
    struct sql_sink *sql = sql_sink_of(sink);

    ct_sql_misses_free(&sql->misses);
    ct_sql_writer_free(&sql->writer);
    if (sql->owns_database)
        sqlite3_close(sql->writer.database);
    for (size_t i = 0; i < sql->track_capacity; i++)
        CT_SPAN_STACK_FREE(sql->tracks[i]);
    ct_free(sql->tracks);
    ct_free(sql->sites_written);
    ct_stream_state_free(&sql->state);
    ct_flow_matcher_free(&sql->flows);
    ct_gap_index_free(&sql->gaps);
    ct_free(sql);
}

struct ct_sink *ct_sqlite_sink_into(sqlite3 *database)
{
    static const struct ct_sink_calls calls = {
        .start = sql_start,
        .write = sql_write,
        .stop = sql_stop,
        .close = sql_close,
    };
    struct sql_sink *sql = ct_alloc(sizeof *sql);

    if (!sql)
        return NULL;
    sql->sink.calls = &calls;
    sql->writer.database = database;
    sql->flows.abandoned = sql->flows.finished = put_flow;
    sql->flows.ended_limit = CT_ENDED_FLOWS_MAX;
    sql->flows.context = sql;
    ct_sql_misses_init(&sql->misses, &sql->writer);

    /* A database that fails half way is thrown away, so it needs no journal. */
    ct_sql_execute(&sql->writer, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                 "PRAGMA cache_size = -65536");
    ct_sql_create_tables(&sql->writer);
    return &sql->sink;
}

struct ct_sink *ct_sqlite_sink(const char *path)
{
    sqlite3 *database = NULL;

    /* If this fails, so does the first statement, and sql_start() reports that. */
    ct_sqlite_open(&database, path, SQLITE_OPEN_READWRITE);

    struct ct_sink *sink = database ? ct_sqlite_sink_into(database) : NULL;

    if (sink)
        sql_sink_of(sink)->owns_database = true;
    else
        sqlite3_close(database);
    return sink;
}
