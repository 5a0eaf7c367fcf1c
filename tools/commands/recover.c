/* `cactus-trace recover`: lists black boxes, and turns those of dead processes into traces. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/time.h"
#include "black_box/directory.h"
#include "cli/status.h"
#include "cli/subcommand.h"
#include "cli/xalloc.h"
#include "input/input.h"
#include "output/output_file.h"
#include "recovery/recover.h"
#include "table/table.h"

static struct ct_output_options destination;
static struct ct_style_options styles;
static const char *cause;
static bool keep;

struct box {
    char *path;
    struct ct_box_header header;
    bool is_dead;
};

/* The newest comes first. */
struct box_list {
    struct box *items;
    size_t count, capacity;
};

static void add_box(const struct ct_box_entry *entry, void *context)
{
    struct box_list *list = context;
    size_t at = list->count++;

    CT_XRESERVE(list->items, list->capacity, list->count);
    for (; at && list->items[at - 1].header.created_at < entry->header.created_at; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = (struct box){ct_allocated(ct_copy(entry->path, strlen(entry->path))),
                                   entry->header, ct_box_is_abandoned(entry->fd)};
}

static int open_box(const char *path, struct ct_error *error)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    return fd < 0 ? CT_FAIL_ERRNO(error, "cannot open %s", path) : fd;
}

/* `path` is a box, or a directory of them. The default one need not exist yet. */
static int find_boxes(struct box_list *list, const char *path, bool is_default,
                      struct ct_error *error)
{
    int code = ct_box_directory_for_each(path, add_box, list);

    if (code == 0 || (code == -ENOENT && is_default))
        return 0;

    struct ct_box_entry entry = {.path = path, .fd = open_box(path, error)};

    if (entry.fd < 0)
        return entry.fd;
    code = ct_box_header_read(entry.fd, &entry.header)
               ? 0
               : CT_FAIL(error, EBADMSG, "%s is no black box", path);
    if (code == 0)
        add_box(&entry, list);
    close(entry.fd);
    return code;
}

/* As a service's ExecStopPost= has the service's environment, this goes by the same variable. */
static void find_default_directory(char path[PATH_MAX])
{
    struct ct_strview value = ct_strview(getenv("CACTUS_TRACE_BLACK_BOX"));

    if (value.length && !ct_parse_switch(value, &(bool){false}) && !ct_strview_is(value, "none"))
        snprintf(path, PATH_MAX, "%.*s", CT_STRVIEW_FORMAT(value));
    else
        ct_box_directory_default(path);
}

static bool has_events(const struct box *box)
{
    return box->is_dead && !box->header.is_closed && box->header.checkpoint;
}

static void put_box(struct ct_table *table, const struct box *box)
{
    const time_t started =
        (time_t)((box->header.created_at + (uint64_t)box->header.process.wall_offset) / CT_SECOND);
    char when[32] = "";
    struct tm local;

    if (localtime_r(&started, &local))
        strftime(when, sizeof when, "%F %T", &local);
    ct_table_put(table, "name", "name", ct_text_cell(box->header.process.name));
    ct_table_put(table, "pid", "pid", CT_INT_CELL(box->header.process.pid));
    ct_table_put(table, "started", "started", ct_text_cell(when));
    ct_table_put(table, "state", "state",
                 ct_text_cell(has_events(box) ? "dead"
                              : box->is_dead  ? "empty"
                                              : "running"));
    ct_table_put(table, "path", "path", ct_text_cell(box->path));
}

static int print_list(const struct box_list *list, const char *path, struct ct_error *error)
{
    struct ct_table table = {.out = stdout};
    int code = ct_style_choose(&styles, &table.style, error);

    if (code)
        return code;
    if (list->count == 0 && table.style == CT_STYLE_TEXT) {
        ct_cli_note("there is no black box in %s", path);
        return 0;
    }
    put_box(&table, &(struct box){.path = ""});
    ct_table_drop_row(&table);
    for (size_t i = 0; i < list->count; i++) {
        put_box(&table, &list->items[i]);
        ct_table_end_row(&table);
    }
    ct_table_finish(&table);
    return 0;
}

static int convert(FILE *trace, struct ct_output_file *output, struct ct_error *error)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(trace));

    int code = ct_input_pump_file(path, NULL, output->sink, error);

    fclose(trace);
    return code ? code : ct_atomic_file_commit(&output->target, error);
}

static int write_trace(struct ct_recovery *recovery, const char *path, struct ct_error *error)
{
    struct ct_output_options options = {path, destination.format, destination.force};
    const struct ct_arguments inputs = {(char *[]){(char *)recovery->name, NULL}, .count = 1};
    struct ct_output_file output;
    int code = ct_output_file_open(&output, &options, &inputs, error);

    if (code == 0)
        code = ct_recover(recovery, error);
    if (code == 0)
        code = convert(recovery->trace, &output, error);
    ct_output_file_close(&output);
    return code;
}

/* The lock is held from before the box is read until it is removed. */
static int recover_box(const struct box *box, const char *known_cause, struct ct_error *error)
{
    const struct ct_process *process = &box->header.process;
    const char *mark = strstr(destination.path, "%p");
    struct ct_recovery recovery = {open_box(box->path, error), box->path, .cause = known_cause};
    char path[PATH_MAX];

    if (recovery.fd < 0)
        return recovery.fd;
    if (mark)
        snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - destination.path), destination.path,
                 process->pid, mark + 2);

    int code = ct_box_is_abandoned(recovery.fd)
                   ? write_trace(&recovery, mark ? path : destination.path, error)
                   : CT_FAIL(error, EBUSY, "%s is in use: %s[%d] is running, or is being recovered",
                             box->path, process->name, process->pid);

    if (code == 0)
        ct_cli_note("recovered %s[%d] into %s", process->name, process->pid,
                    mark ? path : destination.path);
    if (code == 0 && recovery.damage)
        ct_cli_warn("%s is damaged, and is kept: the trace lacks %s part%s of it", box->path,
                    CT_COUNTED(recovery.damage));
    else if (code == 0 && !keep && unlink(box->path) != 0)
        ct_cli_warn("cannot remove %s: %s", box->path, strerror(errno));
    close(recovery.fd);
    return code;
}

static int recover_newest(const struct box_list *list, const char *path, struct ct_error *error)
{
    const bool takes_all = strstr(destination.path, "%p") != NULL;
    size_t found = 0;
    int status = CT_EXIT_OK;

    /* A box that is named by itself gets the reason why it cannot be recovered. */
    for (const struct box *box = list->items; box < list->items + list->count; box++) {
        if (!has_events(box) && strcmp(box->path, path) != 0)
            continue;
        if (found++ && !takes_all)
            ct_cli_note("%s is older, and is left; %%p in the output's name takes all", box->path);
        else if ((status |= ct_cli_status(recover_box(box, found == 1 ? cause : NULL, error),
                                          error)) == CT_EXIT_USAGE)
            break;
    }
    if (found == 0)
        return CT_FAIL(error, ENOENT, "%s has no black box of a process that died%s", path,
                       list->count ? "; without -o, this lists those that it has" : "");
    return status;
}

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    struct box_list list = {0};
    char directory[PATH_MAX];
    const char *path = operands->count ? operands->items[0] : directory;

    find_default_directory(directory);

    int code = find_boxes(&list, path, operands->count == 0, error);

    if (code == 0)
        code =
            destination.path ? recover_newest(&list, path, error) : print_list(&list, path, error);
    while (list.count)
        ct_free(list.items[--list.count].path);
    ct_free(list.items);
    return code;
}

CT_SUBCOMMAND(
        .name = "recover", .summary = "turn what a dead process left in its black box into a trace",
        .usage = "[OPTION]... [DIRECTORY or BOX] -o FILE\n[OPTION]... [DIRECTORY or BOX]",
        .description =
            "Writes the last seconds of a process that ran with CACTUS_TRACE_BLACK_BOX and did not "
            "end cleanly, up to the last event of each thread. Once the trace is complete, the box "
            "is removed. A running process's box is left alone. Without -o, it lists the boxes.\n\n"
            "Of several in a directory it takes the newest. If FILE has %p in it, which stands for "
            "the process id, it takes them all. The default directory is the one that "
            "CACTUS_TRACE_BLACK_BOX names, or else the one that its value on stands for.",
        .examples = "cactus-trace recover\n"
                    "cactus-trace recover -o crash.ctrace\n"
                    "cactus-trace recover /run/robot -o 'crash-%p.pftrace'",
        .options = CT_OPTIONS(CT_OUTPUT_OPTIONS(destination),
                              {"cause", 0, CT_OPTION_TEXT, &cause, "TEXT",
                               .help = "how the newest process died, for the trace to say"},
                              {"keep", .target = &keep, .help = "do not remove the box"},
                              CT_STYLE_OPTIONS(styles)),
        .max_operands = 1, .run = run);
