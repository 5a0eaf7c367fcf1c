/* Each kind of event, described once. kinds.h explains the columns. */
#include "stream/kinds.h"

#include "stream/evidence.h"
#include "stream/gap.h"

#define FIELDS(...) ((const struct ct_field[]){__VA_ARGS__, {0}})
#define WORD_OF(type, member) (offsetof(struct type, member) / sizeof(uint64_t))
#define PAYLOAD(type) .value_type = CT_VALUE_WORDS, .words = sizeof(struct type) / sizeof(uint64_t)

const char *const ct_gap_cause_names[CT_GAP_CAUSE_COUNT + 1] = {
    [CT_GAP_UNKNOWN] = "unknown",
    [CT_GAP_DAMAGE] = "damage",
    [CT_GAP_NO_END] = "no_end",
    [CT_GAP_OUTPUT_FAILED] = "output_failed",
    [CT_GAP_MISSING_FILE] = "missing_file",
    [CT_GAP_SIZE_LIMIT] = "size_limit",
    [CT_GAP_NO_ANSWER] = "no_answer",
    [CT_GAP_FLOW_LIMIT] = "flow_limit",
    [CT_GAP_TRACING_OFF] = "tracing_off",
    [CT_GAP_BRANCH_LIMIT] = "branch_limit",
};

/* clang-format off */
const struct ct_kind_info ct_kinds[CT_KIND_LIMIT] = {
    [CT_TRACK]      = {"track", .traits = CT_TIMED | CT_STRUCTURAL, .value_type = CT_VALUE_TRACK},
    [CT_TRACK_END]  = {"track_end", .traits = CT_TIMED | CT_STRUCTURAL},
    [CT_PROGRESS]   = {"progress", .traits = CT_TIMED | CT_STRUCTURAL},

    [CT_BEGIN]      = {"begin", .traits = CT_TIMED, .value_flags = CT_TEXT | CT_BUDGET | CT_ID,
                       .other_flags = CT_CUT},
    [CT_END]        = {"end", .traits = CT_TIMED, .other_flags = CT_CUT},
    [CT_ARG]        = {"arg", .value_type = CT_VALUE_INTEGER,
                       .value_flags = CT_REAL | CT_UNSIGNED | CT_TEXT},
    [CT_COUNTER]    = {"counter", .traits = CT_TIMED, .value_type = CT_VALUE_INTEGER,
                       .value_flags = CT_REAL | CT_UNSIGNED},
    [CT_INSTANT]    = {"instant", .traits = CT_TIMED, .value_flags = CT_TEXT},
    [CT_FRAME]      = {"frame", .traits = CT_TIMED},
    [CT_LOG]        = {"log", .traits = CT_TIMED, .value_type = CT_VALUE_TEXT},

    [CT_FLOW_BEGIN] = {"flow_begin", .traits = CT_TIMED | CT_FLOW_MARKER,
                       .value_type = CT_VALUE_INTEGER},
    [CT_FLOW_STEP]  = {"flow_step", .traits = CT_TIMED | CT_FLOW_MARKER,
                       .value_type = CT_VALUE_INTEGER},
    [CT_FLOW_END]   = {"flow_end", .traits = CT_TIMED | CT_FLOW_MARKER,
                       .value_type = CT_VALUE_INTEGER},

    [CT_DROPPED] = {
        "cactus_trace.dropped", .traits = CT_TIMED | CT_GENERIC_INSTANT, .level = CT_WARN,
        PAYLOAD(ct_loss), .fields = FIELDS(
            {"spans", .word = WORD_OF(ct_loss, spans)},
            {"events", .word = WORD_OF(ct_loss, events)})},
    [CT_GAP] = {
        "cactus_trace.gap", .traits = CT_TIMED | CT_GENERIC_INSTANT, .level = CT_WARN,
        PAYLOAD(ct_gap), .fields = FIELDS(
            {"cause", CT_TYPE_CHOICE, WORD_OF(ct_gap, cause), .choices = ct_gap_cause_names},
            {"duration_ns", .word = WORD_OF(ct_gap, duration), .only_if = CT_GAP_HAS_END},
            {"events", .word = WORD_OF(ct_gap, events), .only_if = CT_GAP_HAS_COUNT})},
    [CT_OVERRUN] = {
        "cactus_trace.overrun", .traits = CT_TIMED | CT_GENERIC_INSTANT | CT_TRIGGER,
        .level = CT_ERROR, PAYLOAD(ct_overrun), .fields = FIELDS(
            {"span", .type = CT_TYPE_SITE_NAME},
            {"budget_ns", .word = WORD_OF(ct_overrun, budget)},
            {"elapsed_ns", .word = WORD_OF(ct_overrun, elapsed)},
            {"preempted_ns", .word = WORD_OF(ct_overrun, preempted), .only_if = CT_HAS_CAUSE},
            {"blocked_ns", .word = WORD_OF(ct_overrun, blocked), .only_if = CT_HAS_CAUSE},
            {"page_faults", .word = WORD_OF(ct_overrun, page_faults), .only_if = CT_HAS_CAUSE},
            {"still_open", .type = CT_TYPE_TRUE, .only_if = CT_STILL_OPEN},
            {"not_started", .type = CT_TYPE_TRUE, .only_if = CT_NOT_STARTED})},
    [CT_SNAPSHOT] = {
        "cactus_trace.snapshot", .traits = CT_TIMED | CT_GENERIC_INSTANT | CT_TRIGGER,
        .level = CT_WARN, .value_type = CT_VALUE_TEXT, .fields = FIELDS(
            {"reason", .type = CT_TYPE_TEXT})},
    [CT_CRASH] = {
        "cactus_trace.crash", .traits = CT_TIMED | CT_GENERIC_INSTANT, .level = CT_ERROR,
        .value_type = CT_VALUE_TEXT, .fields = FIELDS(
            {"cause", .type = CT_TYPE_TEXT})},

    [CT_SAMPLE] = {
        "cactus_trace.sample", .traits = CT_TIMED | CT_GENERIC_INSTANT | CT_EVIDENCE,
        .value_type = CT_VALUE_TEXT, .fields = FIELDS(
            {"stack", .type = CT_TYPE_TEXT})},
    [CT_FAULT_SAMPLE] = {
        "cactus_trace.fault_sample", .traits = CT_TIMED | CT_GENERIC_INSTANT | CT_EVIDENCE,
        .value_type = CT_VALUE_TEXT, .fields = FIELDS(
            {"stack", .type = CT_TYPE_TEXT})},
    [CT_PAGE_FAULTS] = {
        "cactus_trace.page_faults", .traits = CT_TIMED | CT_GENERIC_INSTANT | CT_EVIDENCE,
        PAYLOAD(ct_page_faults), .fields = FIELDS(
            {"count", .word = WORD_OF(ct_page_faults, count)},
            {"duration_ns", .word = WORD_OF(ct_page_faults, duration)},
            {"address", .word = WORD_OF(ct_page_faults, address)})},
    [CT_STOLEN] = {
        "cactus_trace.stolen", .traits = CT_TIMED | CT_GENERIC_INSTANT | CT_EVIDENCE,
        .level = CT_WARN, PAYLOAD(ct_stolen), .fields = FIELDS(
            {"stolen_ns", .word = WORD_OF(ct_stolen, stolen)},
            {"within_ns", .word = WORD_OF(ct_stolen, within)})},

    /* A record may have more words than its row says, but not fewer. */
    [CT_SPAN_AT]      = {"span at", .traits = CT_RING_ONLY, .words = 2},
    [CT_WATCHED_CALL] = {"watched call", .traits = CT_RING_ONLY | CT_TIMED | CT_GENERIC_SPAN,
                         .words = 6},
    [CT_CALL_RESULT]  = {"call result", .traits = CT_RING_ONLY, .words = 1},
    [CT_LOOP_WAKE]    = {"loop wake", .traits = CT_RING_ONLY | CT_TIMED, .words = 3},
    [CT_LOOP_SLEEP]   = {"loop sleep", .traits = CT_RING_ONLY | CT_TIMED, .words = 1},
    [CT_RUN_TIME_NAME] = {"run-time name", .traits = CT_RING_ONLY, .value_type = CT_VALUE_TEXT},
};
/* clang-format on */
