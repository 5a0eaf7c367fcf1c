/* Added to a copy of lib/stream/kind_table.c. No other source of the product knows these kinds. */
[100] = {
    "cactus_trace.reading", .traits = CT_TIMED | CT_GENERIC_INSTANT, .level = CT_INFO,
    .value_type = CT_VALUE_WORDS, .words = 3, .fields = FIELDS(
        {"bytes", .word = 0},
        {"offset", .type = CT_TYPE_SIGNED, .word = 1},
        {"load", .type = CT_TYPE_REAL, .word = 2})},
[101] = {
    "cactus_trace.remark", .traits = CT_GENERIC_INSTANT, .level = CT_INFO,
    .value_type = CT_VALUE_TEXT, .fields = FIELDS(
        {"about", .type = CT_TYPE_SITE_NAME},
        {"text", .type = CT_TYPE_TEXT})},
[102] = {
    "cactus_trace.wait", .traits = CT_TIMED | CT_GENERIC_SPAN,
    .value_type = CT_VALUE_WORDS, .words = 1, .fields = FIELDS(
        {"holder", .word = 0})},
