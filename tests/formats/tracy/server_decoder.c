/* The test server's decoder. It shares no table with the client, so that each checks the other. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "base/text.h"
#include "formats/tracy/server.h"

#define CHECK(condition) CT_SERVER_CHECK(server, condition)
#define LOCATIONS_MAX 32765
#define THREADS_MAX 65000
#define NONE (-1)

static const char *skip(struct ct_server *server, size_t size)
{
    CHECK(size <= (size_t)(server->end - server->at));
    server->at += size;
    return server->at - size;
}

static uint64_t number(struct ct_server *server, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, skip(server, size), size);
    return value;
}

static const char *text(struct ct_server *server, size_t length)
{
    static _Thread_local char clean[CT_UTF8_GROWTH * 65536];
    const char *bytes = skip(server, length);

    CHECK(!memchr(bytes, 0, length));
    CHECK(ct_put_utf8(clean, bytes, length) == clean + length);
    return ct_copy(bytes, length);
}

static const char *terminated_text(struct ct_server *server)
{
    const char *result = text(server, strnlen(server->at, (size_t)(server->end - server->at)));

    skip(server, 1);
    return result;
}

static const char *take_string(struct ct_server *server)
{
    const char *string = server->string;

    CHECK(string);
    server->string = NULL;
    return string;
}

static uint64_t time_of(struct ct_server *server, uint64_t tick)
{
    CHECK(tick < UINT64_C(1) << 47);
    return server->zero + tick;
}

static uint64_t after(struct ct_server *server, uint64_t delta)
{
    return time_of(server, server->tick += delta);
}

static void ask_once(struct ct_server *server, int kind, uint64_t key)
{
    char query[CT_SERVER_QUERY_BYTES] = {(char)kind};

    CHECK(key != 0);
    if (ct_hash_table_find(&server->names, key, (uint64_t)kind))
        return;
    memcpy(query + 1, &key, sizeof key);
    CHECK(ct_hash_table_add(&server->names, key, (uint64_t)kind, sizeof(const char *)));
    CHECK(ct_buffer_add(&server->queries, query, sizeof query));
}

const char *ct_server_name(const struct ct_server *server, int query, uint64_t key)
{
    const char **name = ct_hash_table_find(&server->names, key, (uint64_t)query);

    return name && *name ? *name : "???";
}

/* The key of the oldest open query, which must be of this kind. */
static uint64_t answered(struct ct_server *server, int kind)
{
    uint64_t key;

    CHECK(server->answered < server->sent);

    const char *query = server->queries.data + server->answered++ * CT_SERVER_QUERY_BYTES;

    CHECK(*query == kind);
    memcpy(&key, query + 1, sizeof key);
    return key;
}

static struct ct_server_thread *current_thread(struct ct_server *server)
{
    struct ct_server_thread *thread = ct_hash_table_find(&server->threads, server->thread, 0);

    if (thread)
        return thread;
    ask_once(server, CT_QUERY_THREAD, server->thread);
    thread = ct_hash_table_add(&server->threads, server->thread, 0, sizeof *thread);
    CHECK(thread && server->threads.count < THREADS_MAX);
    return thread;
}

static struct ct_seen *add(struct ct_server *server, enum ct_seen_kind kind, struct ct_seen seen)
{
    CHECK(!server->terminated);
    CHECK(CT_RESERVE(server->seen, server->capacity, server->count + 1));
    seen.kind = kind;
    seen.thread = server->thread;
    server->seen[server->count] = seen;
    server->shown++;
    return &server->seen[server->count++];
}

static void on_thread(struct ct_server *server, int unused)
{
    (void)unused;
    server->thread = (uint32_t)number(server, 4);
    server->tick = 0;
}

static uint64_t edge_time(struct ct_server *server, int size)
{
    uint64_t delta = number(server, (size_t)size);

    if (size == 4)
        delta += 65536;
    else if (size == 8 && server->version == 82 && (int64_t)delta >= 0)
        delta += 4295032832;
    return after(server, delta);
}

static void open_zone(struct ct_server *server, struct ct_seen zone)
{
    struct ct_server_thread *thread = current_thread(server);

    CHECK(zone.time >= thread->time);
    zone.parent = thread->open;
    add(server, CT_SEEN_ZONE, zone);
    thread->time = zone.time;
    thread->open = server->count;
    server->open_zones++;
}

static void on_begin(struct ct_server *server, int size)
{
    uint64_t time = edge_time(server, size);
    uint64_t key = number(server, 8);

    if (!ct_hash_table_find(&server->locations, key, 0)) {
        CHECK(ct_hash_table_add(&server->locations, key, 0, sizeof(struct ct_server_location)) &&
              server->locations.count <= LOCATIONS_MAX);
        ask_once(server, CT_QUERY_LOCATION, key);
    }
    open_zone(server, (struct ct_seen){.time = time, .key = key});
}

static void on_payload(struct ct_server *server, int unused)
{
    (void)unused;
    skip(server, 8);

    size_t size = number(server, 2);
    const char *start = server->at;

    CHECK(!server->location.name);
    skip(server, 4);
    server->location.line = (uint32_t)number(server, 4);
    server->location.function = terminated_text(server);
    server->location.file = terminated_text(server);
    server->location.name = text(server, (size_t)(start + size - server->at));

    uint64_t hash = ct_hash_bytes(0, start, size);

    if (!ct_hash_table_find(&server->inline_locations, hash, 0))
        CHECK(ct_hash_table_add(&server->inline_locations, hash, 0, 0));
    CHECK(server->inline_locations.count <= LOCATIONS_MAX);
}

static void on_inline_begin(struct ct_server *server, int size)
{
    CHECK(server->location.name);
    server->location.time = after(server, number(server, (size_t)size));
    open_zone(server, server->location);
    server->location.name = NULL;
}

static struct ct_seen *innermost(struct ct_server *server)
{
    size_t open = current_thread(server)->open;

    CHECK(open);
    return &server->seen[open - 1];
}

static void on_end(struct ct_server *server, int size)
{
    struct ct_seen *zone = innermost(server);
    struct ct_server_thread *thread = current_thread(server);

    zone->end = edge_time(server, size);
    CHECK(zone->end >= thread->time);
    thread->time = zone->end;
    thread->open = zone->parent;
    server->open_zones--;
    server->ends++;
    if (server->discards_zones && zone == &server->seen[server->count - 1])
        server->count--;
}

static void on_zone_string(struct ct_server *server, int is_label)
{
    struct ct_seen *zone = innermost(server);
    const char *line = take_string(server);

    if (is_label || !zone->text) {
        *(is_label ? &zone->label : &zone->text) = line;
        return;
    }

    size_t size = strlen(zone->text) + strlen(line) + 2;
    char *joined = ct_alloc(size);

    CHECK(joined);
    snprintf(joined, size, "%s;%s", zone->text, line);
    ct_free((char *)zone->text);
    ct_free((char *)line);
    zone->text = joined;
}

static void on_zone_color(struct ct_server *server, int size)
{
    innermost(server)->color = (uint32_t)number(server, (size_t)size);
}

static void on_point(struct ct_server *server, int is_real)
{
    struct ct_seen point = {.key = number(server, 8)};

    point.time = after(server, number(server, 8));
    if (is_real)
        memcpy(&point.value, skip(server, 8), 8);
    else
        point.value = (double)(int64_t)number(server, 8);
    CHECK(isfinite(point.value));
    ask_once(server, CT_QUERY_PLOT, point.key);
    add(server, CT_SEEN_POINT, point);
}

static void on_plot_config(struct ct_server *server, int rest)
{
    ask_once(server, CT_QUERY_PLOT, number(server, 8));
    skip(server, (size_t)rest);
}

static int severity(struct ct_server *server, uint64_t metadata)
{
    CHECK(metadata % 16 == 0 && metadata / 16 <= 5);
    return (int)metadata / 16;
}

static void on_message(struct ct_server *server, int color_size)
{
    struct ct_seen message = {.name = take_string(server)};

    message.time = time_of(server, number(server, 8));
    message.color = (uint32_t)number(server, (size_t)color_size);
    message.severity = server->version == 82 ? severity(server, number(server, 1)) : NONE;
    current_thread(server);
    add(server, CT_SEEN_MESSAGE, message);
    server->pauses += strstr(message.name, "tracing is off") != NULL;
    server->losses += strstr(message.name, "cactus_trace.dropped") != NULL;
}

static void on_literal(struct ct_server *server, int size)
{
    struct ct_seen message = {.time = time_of(server, number(server, 8)), .severity = NONE};

    message.key = number(server, (size_t)size);
    if (server->version == 82) {
        message.severity = severity(server, message.key % 256);
        message.key /= 256;
    }
    current_thread(server);
    ask_once(server, CT_QUERY_STRING, message.key);
    add(server, CT_SEEN_MESSAGE, message);
}

static void on_app_info(struct ct_server *server, int size)
{
    static const char start[] = "Time zero is ";
    const char *info = take_string(server);

    /* Only the zone and the message that tracing is off may come before it. */
    CHECK(number(server, (size_t)size) == 0 && server->count == 2 * server->pauses);
    CHECK(strncmp(info, start, strlen(start)) == 0);
    server->zero = strtoull(info + strlen(start), NULL, 10);
    ct_free((char *)info);
}

static void on_frame(struct ct_server *server, int size)
{
    struct ct_seen mark = {.time = time_of(server, number(server, 8))};

    mark.key = number(server, (size_t)size);

    uint64_t *last = ct_hash_table_find(&server->frame_sets, mark.key, 0);

    if (!last)
        last = ct_hash_table_add(&server->frame_sets, mark.key, 0, sizeof *last);
    CHECK(last && *last <= mark.time && mark.time >= server->zero + CT_SERVER_START_UP_END);
    *last = mark.time;
    if (mark.key)
        ask_once(server, CT_QUERY_FRAME, mark.key);
    if (!mark.key && mark.time == server->zero + CT_SERVER_START_UP_END)
        server->empty_frames++;
    else
        add(server, CT_SEEN_FRAME, mark);
}

static void on_group(struct ct_server *server, int size)
{
    struct ct_server_thread *thread = ct_hash_table_find(&server->threads, number(server, 4), 0);

    CHECK(thread);
    thread->group = (int32_t)number(server, (size_t)size);
}

static void on_string(struct ct_server *server, int size)
{
    size_t length = number(server, (size_t)size) + (size == 2 && server->version == 82 ? 256 : 0);

    CHECK(!server->string);
    server->string = text(server, length);
}

static void on_terminate(struct ct_server *server, int unused)
{
    (void)unused;
    CHECK(server->open_zones == 0 && !server->string && !server->location.name);
    server->terminated = true;
}

static void on_location(struct ct_server *server, int kind)
{
    struct ct_server_location *location =
        ct_hash_table_find(&server->locations, answered(server, kind), 0);

    ask_once(server, CT_QUERY_STRING, location->name = number(server, 8));
    ask_once(server, CT_QUERY_STRING, location->function = number(server, 8));
    ask_once(server, CT_QUERY_STRING, location->file = number(server, 8));
    location->line = (uint32_t)number(server, 4);
    skip(server, 3);
}

static void on_name(struct ct_server *server, int kind)
{
    uint64_t key = answered(server, kind);
    const char **name = ct_hash_table_find(&server->names, key, (uint64_t)kind);

    CHECK(number(server, 8) == key);
    *name = text(server, number(server, 2));
    server->named += kind == CT_QUERY_THREAD;
}

static const struct item {
    void (*decode)(struct ct_server *server, int detail);
    int detail;
    int ids[4];
} items[] = {
    {on_begin, 2, {NONE, NONE, NONE, 21}},
    {on_end, 2, {NONE, NONE, NONE, 27}},
    {on_begin, 8, {15, 15, 15, 19}},
    {on_end, 8, {17, 17, 17, 25}},
    {on_begin, 4, {NONE, NONE, NONE, 20}},
    {on_end, 4, {NONE, NONE, NONE, 26}},
    {on_thread, 0, {59, 61, 62, 75}},
    {on_string, 2, {96, 98, 99, 112}},
    {on_string, 1, {NONE, NONE, NONE, 114}},
    {on_payload, 0, {103, 105, 107, 122}},
    {on_inline_begin, 8, {7, 7, 7, 7}},
    {on_zone_string, false, {0, 0, 0, 0}},
    {on_zone_string, true, {1, 1, 1, 1}},
    {on_zone_color, 3, {65, 67, 68, 81}},
    {on_point, false, {43, 45, 45, 55}},
    {on_point, true, {45, 47, 47, 57}},
    {on_plot_config, 7, {90, 92, 93, 106}},
    {on_message, 0, {2, 2, 2, 2}},
    {on_message, 3, {3, 3, 3, 3}},
    {on_literal, 8, {75, 77, 78, 91}},
    {on_app_info, 8, {6, 6, 6, 6}},
    {on_frame, 8, {67, 69, 70, 83}},
    {on_group, 4, {99, 101, 102, 117}},
    {on_terminate, 0, {57, 59, 60, 73}},
    {on_location, CT_QUERY_LOCATION, {71, 73, 74, 87}},
    {on_name, CT_QUERY_STRING, {100, 102, 104, 119}},
    {on_name, CT_QUERY_THREAD, {101, 103, 105, 120}},
    {on_name, CT_QUERY_PLOT, {102, 104, 106, 121}},
    {on_name, CT_QUERY_FRAME, {106, 108, 110, 125}},
};

void ct_server_decode(struct ct_server *server)
{
    size_t column = (server->version > 69) + (server->version > 74) + (server->version > 76);

    while (server->at < server->end) {
        int id = (int)number(server, 1);
        const struct item *item = items;

        while (item < items + CT_COUNT(items) && item->ids[column] != id)
            item++;
        CHECK(item < items + CT_COUNT(items));
        item->decode(server, item->detail);
    }
}
