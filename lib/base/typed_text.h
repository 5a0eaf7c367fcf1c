/* Reads the lines of a text file as people save it: with any line ends, or a byte order mark. */
#pragma once

#include "base/strview.h"

/* Set `at` to the text, which ends in a NUL, and `number` to 0. */
struct ct_line_reader {
    const char *at;
    size_t number; /* of the line that was read last */
};

/* Removes a byte order mark, and turns no-break spaces, as from a web page, into plain ones. */
void ct_typed_text_clean(char *text);

/* The next line that is neither blank nor a # comment, trimmed. False at the end. */
bool ct_line_reader_next(struct ct_line_reader *reader, struct ct_strview *line);
