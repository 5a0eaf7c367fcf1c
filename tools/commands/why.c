/* `cactus-trace why`: says why each deadline was missed. */
#include "report/why.h"

#include "cli/status.h"
#include "cli/subcommand.h"

static struct ct_interval interval;
static bool wants_json;
static uint64_t top = CT_WHY_TOP;

/* A file that cannot be read does not keep the others from being summed, but fails the command. */
static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    struct ct_findings *findings = ct_findings_new();
    struct ct_why why = {.findings = findings};
    int status = CT_EXIT_OK;
    size_t read = 0;

    for (size_t i = 0; i < operands->count; i++) {
        findings->file = operands->count > 1 ? operands->items[i] : NULL;

        const int code = ct_why_read(&why, operands->items[i], &interval, error);

        read += code == 0;
        status = code ? ct_cli_status(code, error) : status;
    }
    ct_findings_sort(findings);
    ct_symbols_warn_of_missing(findings->symbols);
    if (read && wants_json)
        ct_why_print_json(stdout, &why);
    else if (read)
        ct_why_print(stdout, &why, top ? top : SIZE_MAX);
    ct_slow_flows_free(&why.flows);
    ct_findings_free(findings);
    return status;
}

CT_SUBCOMMAND(.name = "why", .summary = "say why each deadline was missed",
              .usage = "[OPTION]... FILE...",
              .description =
                  "Sums the missed deadlines of all the FILEs by cause and culprit, the worst "
                  "first. It then lists the hazards: each place that allocated, waited for a lock "
                  "or made a blocking call inside a span with a deadline. Last comes the slowest "
                  "flow of each name, hop by hop. FILE is .ctrace or Chrome JSON; - is standard "
                  "input.\n\n"
                  "The evidence is what CACTUS_TRACE_WATCH had the program gather. Where that is "
                  "missing the cause is unknown, and the setting that would supply it is named. "
                  "Functions are named from the program's binaries, if their build ids match.",
              .examples = "cactus-trace why run.ctrace\n"
                          "cactus-trace why robots/*/flight-*.ctrace --symbols release-1.4/\n"
                          "cactus-trace why run.ctrace --json",
              .options = CT_OPTIONS({"json", .target = &wants_json,
                                     .help = "print JSON, with times in nanoseconds"},
                                    {"top", 0, CT_OPTION_COUNT, &top, "N",
                                     .help = "in text, at most N causes for each loop, and N "
                                             "hazards and flows; 0 is all. The default is 10"},
                                    CT_SYMBOLS_OPTION, CT_INTERVAL_OPTIONS(interval)),
              .min_operands = 1, .max_operands = CT_ANY_NUMBER, .run = run);
