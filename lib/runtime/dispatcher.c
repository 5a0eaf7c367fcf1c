#include "runtime/dispatcher.h"

#include "base/alloc.h"
#include "record/clock.h"
#include "record/gates.h"

#define CLOCK_CHECK_PERIOD CT_SECOND

static struct ct_dispatcher *board_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_dispatcher, sink);
}

static int fan_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                     struct ct_error *error)
{
    const struct ct_dispatcher *board = board_of(sink);

    for (size_t i = 0; i < board->line_count; i++)
        if (board->lines[i].connected)
            ct_sink_write(board->lines[i].sink, events, count, error);
    return 0;
}

static int fan_flush(struct ct_sink *sink, struct ct_error *error)
{
    const struct ct_dispatcher *board = board_of(sink);

    for (size_t i = 0; i < board->line_count; i++)
        if (board->lines[i].connected)
            ct_sink_flush(board->lines[i].sink, error);
    return 0;
}

bool ct_dispatcher_init(struct ct_dispatcher *board, const struct ct_settings *settings)
{
    static const struct ct_sink_calls calls = {.write = fan_write, .flush = fan_flush};

    board->sink.calls = &calls;
    board->clock = settings->clock;
    board->print_level = settings->print;
    board->drain = ct_drain_new(&board->sink, settings->sched);
    return board->drain != NULL;
}

void ct_dispatcher_free(struct ct_dispatcher *board)
{
    ct_drain_free(board->drain);
    ct_free(board->lines);
}

static void connect_line(struct ct_dispatcher *board, struct ct_destination *line)
{
    struct ct_window window = ct_drain_window(board->drain);
    struct ct_error error;

    ct_sink_start(line->sink, &window, &error);
    ct_batch_init(&board->batch, line->sink);
    ct_stream_state_resume(ct_drain_stream_state(board->drain), window.time, &board->batch);
    ct_batch_send(&board->batch, NULL);
    line->connected = true;
}

static void disconnect_line(struct ct_dispatcher *board, struct ct_destination *line)
{
    uint64_t time = ct_drain_last_time(board->drain) + 1;
    struct ct_error error;

    ct_batch_init(&board->batch, line->sink);
    ct_stream_state_cut(ct_drain_stream_state(board->drain), time, &board->batch);
    ct_batch_send(&board->batch, NULL);
    ct_sink_stop(line->sink, time, &error);
    line->connected = false;
}

static void close_window(struct ct_dispatcher *board, int32_t print_level)
{
    ct_units_switch(false, print_level);
    board->recording = false;
    if (!ct_drain_is_open(board->drain))
        return;
    ct_drain_close(board->drain);
    for (size_t i = 0; i < board->line_count; i++)
        if (board->lines[i].connected)
            disconnect_line(board, &board->lines[i]);
}

static bool should_use_counter(const struct ct_dispatcher *board)
{
    if (board->clock != CT_CLOCK_AUTO)
        return board->clock == CT_CLOCK_COUNTER;
    return ct_kernel_trusts_counter(board->settled && ct_ticks_use_counter());
}

static void open_window(struct ct_dispatcher *board, bool was_open)
{
    if (was_open) {
        ct_drain_open(board->drain, CT_OPEN_AT_ONCE);
        return;
    }
    ct_ticks_choose(should_use_counter(board));
    board->clock_checked = ct_now();
    ct_drain_open(board->drain, board->settled ? CT_OPEN_AFTER_PAUSE : CT_OPEN_AT_INIT);
}

static bool has_guest(const struct ct_dispatcher *board)
{
    for (size_t i = 0; i < board->line_count; i++)
        if (board->lines[i].role == CT_ROLE_SUBSCRIBER)
            return true;
    return false;
}

void ct_dispatcher_set(struct ct_dispatcher *board, bool on)
{
    bool record = on || has_guest(board);
    bool was_open = ct_drain_is_open(board->drain);

    board->on = on;
    if (record != board->recording)
        close_window(board, board->print_level);
    if (ct_drain_is_open(board->drain))
        ct_drain_catch_up(board->drain);
    else if (record || board->print_level != CT_PRINT_NOTHING)
        open_window(board, was_open);
    for (size_t i = 0; i < board->line_count; i++) {
        struct ct_destination *line = &board->lines[i];
        bool wanted = on || line->role != CT_ROLE_OUTPUT;

        if (wanted && !line->connected)
            connect_line(board, line);
        else if (!wanted && line->connected)
            disconnect_line(board, line);
    }
    ct_drain_stop_reading(board->drain);
    ct_units_switch(record, board->print_level);
    board->recording = record;
    board->settled = true;
}

bool ct_dispatcher_add(struct ct_dispatcher *board, struct ct_sink *sink, enum ct_role role)
{
    if (!CT_RESERVE(board->lines, board->line_capacity, board->line_count + 1))
        return false;
    board->lines[board->line_count++] = (struct ct_destination){.sink = sink, .role = role};
    return true;
}

void ct_dispatcher_remove(struct ct_dispatcher *board, struct ct_sink *sink)
{
    ct_drain_catch_up(board->drain);
    for (size_t i = 0; i < board->line_count; i++) {
        if (board->lines[i].sink != sink)
            continue;
        if (board->lines[i].connected)
            disconnect_line(board, &board->lines[i]);
        board->lines[i] = board->lines[--board->line_count];
        ct_dispatcher_set(board, board->on);
        return;
    }
}

void ct_dispatcher_stop(struct ct_dispatcher *board)
{
    close_window(board, CT_PRINT_NOTHING);
    ct_drain_stop_reading(board->drain);
    board->print_level = CT_PRINT_NOTHING;
    board->line_count = 0;
    board->on = false;
}

void ct_dispatcher_watch_clock(struct ct_dispatcher *board)
{
    if (!ct_drain_is_open(board->drain) || !ct_ticks_use_counter() ||
        ct_now() - board->clock_checked < CLOCK_CHECK_PERIOD)
        return;
    board->clock_checked = ct_now();
    if (should_use_counter(board))
        return;
    ct_message("the kernel no longer trusts the CPU's counter; a new trace starts on its clock");
    close_window(board, CT_PRINT_NOTHING);
    ct_dispatcher_set(board, board->on);
}

bool ct_dispatcher_may_wait(void *context)
{
    const struct ct_dispatcher *board = context;
    size_t connected = 0;

    for (size_t i = 0; i < board->line_count; i++)
        connected += board->lines[i].connected;
    return connected <= 1 || !ct_drain_rings_are_filling(board->drain);
}
