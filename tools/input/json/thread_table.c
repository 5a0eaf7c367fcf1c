#include "input/json/thread_table.h"

#include <stdio.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/xalloc.h"
#include "formats/chrome/chrome.h"
#include "stream/process.h"

/* A pid or tid as the file has it. Unless it is a number below 2^31, `key` is a hash of it. */
struct label {
    uint64_t key;
    bool is_number;
};

static struct label label_of(const struct ct_json_value *value)
{
    int64_t number = 0;

    if (!value->type || (ct_json_integer(value, &number) && number >= 0 && number <= INT32_MAX))
        return (struct label){(uint64_t)number, true};
    return (struct label){ct_hash_bytes(0, value->text, value->length) | UINT64_C(1) << 63, false};
}

void ct_thread_table_free(struct ct_thread_table *table)
{
    for (size_t i = 0; i < table->thread_count; i++)
        ct_edge_order_free(&table->threads[i].edges);
    ct_free(table->processes);
    ct_free(table->threads);
    ct_hash_table_free(&table->process_numbers);
    ct_hash_table_free(&table->thread_numbers);
}

static int too_many(struct ct_error *error)
{
    return CT_FAIL(error, E2BIG, "more processes or threads than the limit of %d",
                   CT_THREAD_TABLE_MAX);
}

static int find_process(struct ct_thread_table *table, const struct ct_json_value *pid,
                        struct ct_error *error)
{
    struct label label = label_of(pid);
    uint32_t *number = ct_hash_table_find(&table->process_numbers, label.key, 0);

    if (number)
        return (int)*number;
    if (table->process_count == CT_THREAD_TABLE_MAX)
        return too_many(error);
    CT_XRESERVE(table->processes, table->process_capacity, table->process_count + 1);
    number = ct_allocated(ct_hash_table_add(&table->process_numbers, label.key, 0, sizeof *number));

    struct ct_json_process *process = &table->processes[table->process_count];

    process->needs_pid = !label.is_number;
    if (label.is_number)
        process->info.pid = (int32_t)label.key;
    else
        ct_text_set(process->info.name, sizeof process->info.name, pid->text);
    return (int)(*number = (uint32_t)table->process_count++);
}

static bool is_lane_tid(int32_t tid)
{
    return tid >= CT_LANE_TID && tid < 2 * CT_LANE_TID;
}

static int find_thread(struct ct_thread_table *table, const struct ct_json_value *pid,
                       const struct ct_json_value *tid, struct ct_error *error)
{
    int process = find_process(table, pid, error);

    if (process < 0)
        return process;

    struct label label = label_of(tid->type ? tid : pid);
    uint64_t key = label.key ^ (uint64_t)process << 32; /* the table hashes only this key */
    uint32_t *number = ct_hash_table_find(&table->thread_numbers, key, (uint64_t)process);

    if (number)
        return (int)*number;
    if (table->thread_count == CT_THREAD_TABLE_MAX)
        return too_many(error);
    CT_XRESERVE(table->threads, table->thread_capacity, table->thread_count + 1);
    number = ct_allocated(
        ct_hash_table_add(&table->thread_numbers, key, (uint64_t)process, sizeof *number));

    struct ct_json_thread *thread = &table->threads[table->thread_count];

    *thread = (struct ct_json_thread){.process = (uint32_t)process, .needs_tid = !label.is_number};
    if (label.is_number)
        thread->tid = (int32_t)label.key;
    else
        ct_text_set(thread->name, sizeof thread->name, tid->text);
    if (is_lane_tid(thread->tid))
        thread->kind = CT_FIBER_LANE;
    return (int)(*number = (uint32_t)table->thread_count++);
}

int ct_thread_table_find_thread(struct ct_thread_table *table,
                                const struct ct_json_element *element, struct ct_error *error)
{
    return find_thread(table, &element->members[CT_MEMBER_PID], &element->members[CT_MEMBER_TID],
                       error);
}

int ct_thread_table_first_thread(struct ct_thread_table *table, struct ct_error *error)
{
    char text[16];
    const int length =
        snprintf(text, sizeof text, "%d", table->process_count ? table->processes[0].info.pid : 0);
    const struct ct_json_value pid = {text, (size_t)length, CT_JSON_NUMBER};

    return table->thread_count ? 0 : find_thread(table, &pid, &pid, error);
}

static bool read_ns(struct ct_json_element *element, const char *key, int64_t *ns)
{
    return ct_json_integer(ct_json_arg_value(element, key), ns) && *ns >= 0 &&
           *ns < CT_JSON_TIME_MAX;
}

static void read_start(struct ct_thread_table *table, struct ct_json_element *element)
{
    int64_t start, piece = 0;

    if (!read_ns(element, "start_ns", &start))
        return;
    ct_json_integer(ct_json_arg_value(element, "piece"), &piece);
    table->last_piece = (uint64_t)piece;
    if (!table->has_start || start < table->start) {
        table->has_start = true;
        table->start = start;
        table->first_piece = (uint64_t)piece;
    }
}

static void read_stop(struct ct_thread_table *table, struct ct_json_element *element)
{
    int64_t stop;

    if (read_ns(element, "stop_ns", &stop)) {
        table->has_stop = true;
        table->stop = CT_MAX(table->stop, stop);
    }
}

/* Our own files add what a merge needs: the process's key, its host and its clock. */
static void read_process_details(struct ct_thread_table *table, struct ct_process *process,
                                 struct ct_json_element *element)
{
    const struct ct_json_value *boot_id = ct_json_arg_value(element, "boot_id");

    if (!ct_json_hex(ct_json_arg_value(element, "key"), &process->key))
        return;
    ct_text_set(process->host, sizeof process->host, ct_json_arg_value(element, "host")->text);
    if (ct_json_integer(ct_json_arg_value(element, "wall_offset_ns"), &process->wall_offset) &&
        boot_id->length == 32 && strspn(boot_id->text, "0123456789abcdef") == 32)
        ct_boot_id_parse(process->boot_id, boot_id->text);
    read_start(table, element);
}

int ct_thread_table_read_metadata(struct ct_thread_table *table, struct ct_json_element *element,
                                  struct ct_error *error)
{
    const struct ct_json_value *what = &element->members[CT_MEMBER_NAME];
    const struct ct_json_value *given = ct_json_arg_value(element, "name");
    const char *name = given->type == CT_JSON_NULL ? "" : given->text;
    int number = 0;

    if (CT_JSON_IS(what, "process_name") &&
        (number = find_process(table, &element->members[CT_MEMBER_PID], error)) >= 0) {
        struct ct_process *process = &table->processes[number].info;

        ct_text_set(process->name, sizeof process->name, name);
        read_process_details(table, process, element);
    } else if (CT_JSON_IS(what, "thread_name") &&
               (number = ct_thread_table_find_thread(table, element, error)) >= 0) {
        struct ct_json_thread *thread = &table->threads[number];
        const struct ct_json_value *lane = ct_json_arg_value(element, "lane");

        ct_text_set(thread->name, sizeof thread->name, name);
        if (thread->tid >= CT_LANE_TID && lane->type)
            thread->kind = CT_JSON_IS(lane, "sched") ? CT_SCHED_LANE : CT_FIBER_LANE;
    } else if (CT_JSON_IS(what, CT_CHROME_STOP)) {
        read_stop(table, element);
    }
    return CT_MIN(number, 0);
}

/* The next id below `last` that the file does not use. */
static int32_t synthetic_id(const struct ct_hash_table *used, int32_t *last)
{
    do
        --*last;
    while (ct_hash_table_find(used, (uint64_t)*last, 0));
    return *last;
}

void ct_thread_table_finish(struct ct_thread_table *table, uint64_t seed)
{
    struct ct_hash_table tids = {0};
    int32_t last = CT_LANE_TID;

    for (size_t i = 0; i < table->process_count; i++) {
        struct ct_process *process = &table->processes[i].info;

        if (table->processes[i].needs_pid)
            process->pid = synthetic_id(&table->process_numbers, &last);
        if (process->key == 0)
            process->key = ct_hash(seed + (uint64_t)process->pid);
    }
    for (size_t i = 0; i < table->thread_count; i++)
        CT_REQUIRE_MEMORY(ct_hash_table_get(&tids, (uint64_t)table->threads[i].tid, 0, 0));
    for (size_t i = 0; i < table->thread_count; i++) {
        struct ct_json_thread *thread = &table->threads[i];

        ct_edge_order_free(&thread->edges);
        if (thread->needs_tid)
            thread->tid = synthetic_id(&tids, &last);
        if (thread->kind == CT_RANGE_LANE && !*thread->name)
            snprintf(thread->name, sizeof thread->name, "ranges %u",
                     ++table->processes[thread->process].range_lanes);
        if (is_lane_tid(thread->tid))
            table->lanes_used = CT_MAX(table->lanes_used, thread->tid - CT_LANE_TID + 1);
    }
    ct_hash_table_free(&tids);
}
