#include "runtime/history_setup.h"

#include <inttypes.h>
#include <stdio.h>

#include "black_box/black_box.h"
#include "black_box/directory.h"
#include "black_box/site_table.h"
#include "record/labels.h"
#include "record/producer.h"
#include "record/registry.h"
#include "record/site_search.h"

static int open_named_box(const struct ct_settings *settings, const struct ct_process *process,
                          struct ct_error *error)
{
    char given[PATH_MAX], directory[PATH_MAX];

    snprintf(given, sizeof given, "%.*s", CT_STRVIEW_FORMAT(settings->black_box_directory));

    int code = ct_box_directory_prepare(directory, *given ? given : NULL, error);

    if (code)
        return code;
    ct_box_directory_prune(directory, process->name);
    return ct_black_box_open(directory, process, error);
}

static int open_box(struct ct_history_setup *setup, const struct ct_settings *settings,
                    struct ct_drain *drain, struct ct_error *error)
{
    const struct ct_process process = ct_drain_point(drain).window.process;
    const bool is_named = settings->black_box == CT_NAMED_BLACK_BOX;
    int code = is_named ? open_named_box(settings, &process, error)
                        : ct_black_box_open(NULL, &process, error);

    if (code == 0)
        code = ct_registry_move_into_black_box(error);
    if (code == 0)
        code = ct_site_table_open(error);
    if (code == 0)
        code = ct_site_search_all(error);
    if (code == 0)
        code = ct_labels_add_to_black_box(error);
    if (code == 0)
        code = ct_black_box_map(&setup->box_memory, CT_EXTENT_HISTORY, setup->size, error);

    /* So that it is init that fails, if there is no room for the first thread that registers. */
    if (code == 0 && is_named && !ct_producer_ring())
        code = ct_registry_add_spare((size_t)settings->ring, error);
    return code ? code : ct_drain_use_black_box(drain, error);
}

static int fail_to_allocate(const struct ct_settings *settings, struct ct_error *error)
{
    return CT_FAIL(error, ENOMEM,
                   "cannot allocate the %" PRIu64 " KiB that CACTUS_TRACE_FLIGHT needs",
                   settings->history_size / CT_KIB);
}

int ct_history_setup_open(struct ct_history_setup *setup, const struct ct_settings *settings,
                          struct ct_dispatcher *dispatcher, struct ct_error *error)
{
    int code = 0;

    if (settings->history_size > PTRDIFF_MAX)
        return fail_to_allocate(settings, error);
    setup->size = (size_t)settings->history_size;
    if (settings->black_box != CT_NO_BLACK_BOX)
        code = open_box(setup, settings, dispatcher->drain, error);
    if (code && settings->black_box == CT_NAMED_BLACK_BOX)
        return CT_FAIL(error, -code, "CACTUS_TRACE_BLACK_BOX: %s", error->text);
    if (code)
        ct_history_setup_close(setup); /* the program is captured all the same */
    if (!setup->box_memory && !ct_settings_have_flight_recorder(settings))
        return 0;
    if (!(setup->history = ct_history_new(settings->history_span, setup->size, setup->box_memory)))
        return fail_to_allocate(settings, error);
    dispatcher->fanout.history = setup->history;
    dispatcher->black_box = setup->box_memory ? settings->black_box : CT_NO_BLACK_BOX;
    return 0;
}

void ct_history_setup_close(struct ct_history_setup *setup)
{
    ct_history_free(setup->history);
    if (setup->box_memory)
        ct_black_box_unmap(setup->box_memory, setup->size);
    ct_site_table_close();
    ct_black_box_close();
    setup->history = NULL;
    setup->box_memory = NULL;
}
