#include "live/process_list.h"

static struct ct_choice_options chosen;

static int stop(const struct ct_words *operands)
{
    return ct_order_give(&(struct ct_order){&chosen, *operands, .verb = CT_STOP});
}

CT_SUBCOMMAND(.name = "stop", .summary = "switch tracing off in running processes",
              .usage = CT_ORDER_USAGE,
              .description =
                  "Has each process end the trace in its own outputs. It returns once the files "
                  "are complete, and names them. A capture goes on regardless. " CT_PROCESS_HELP,
              .examples = "cactus-trace stop 1234",
              .options = CT_OPTIONS(CT_ALL_OPTION(chosen), CT_CHOICE_OPTIONS(chosen)),
              .max_operands = CT_ANY_NUMBER, .suggest = ct_roll_suggest, .run = stop);
