/* The table of record types, against the public header's own idea of them. */
#include "record/record_types.h"

#include <cactus_trace/inline.h>

#include "support/test.h"

Test(record_types, agree_with_what_the_inline_code_writes)
{
    unsigned checked = 0;

    for (unsigned code = 0; code < CACTUS_TRACE_IS_PRIVATE_; code += 2) {
        const struct ct_record_type *type = &ct_record_types[code];

        cr_assert(type->name, "code %u has no row", code);
        if ((type->traits & CT_RECORD_TEXT) || type->kind == CT_LOG)
            continue; /* cactus_trace_record_() does not write these */
        cr_assert_eq(cactus_trace_has_tick_(code), !!(type->traits & CT_RECORD_TICK), "%s",
                     type->name);
        cr_assert_eq(cactus_trace_has_fenced_tick_(code), !!(type->traits & CT_RECORD_FENCED), "%s",
                     type->name);
        cr_assert_eq(cactus_trace_has_value_(code), !!(type->traits & CT_RECORD_VALUE), "%s",
                     type->name);
        checked++;
    }
    cr_assert_eq(checked, 18);
}
