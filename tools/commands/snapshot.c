#include "live/process_list.h"

static struct ct_choice_options chosen;
static const char *reason = "command";

static int snapshot(const struct ct_words *operands)
{
    return ct_order_give(
        &(struct ct_order){&chosen, *operands, .verb = CT_TAKE_SNAPSHOT, .text = reason});
}

CT_SUBCOMMAND(.name = "snapshot", .summary = "have flight recorders write out the recent past",
              .usage = CT_ORDER_USAGE,
              .description =
                  "Triggers each process's flight recorder, whose file is complete "
                  "CACTUS_TRACE_FLIGHT_AFTER later. In a process that records without one, it only "
                  "marks the moment. " CT_PROCESS_HELP,
              .examples = "cactus-trace snapshot --all --reason 'arm jerked'",
              .options = CT_OPTIONS(CT_ALL_OPTION(chosen), CT_CHOICE_OPTIONS(chosen),
                                    {.name = "reason",
                                     .kind = CT_OPTION_TEXT,
                                     .target = &reason,
                                     .value = "TEXT",
                                     .help = "what the mark in the trace says"}),
              .max_operands = CT_ANY_NUMBER, .suggest = ct_roll_suggest, .run = snapshot);
