#include "base/typed_text.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

static size_t length_if_first(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? strlen(start) : 0;
}

void ct_typed_text_clean(char *text)
{
    char *out = text;

    for (const char *at = text + length_if_first(text, BYTE_ORDER_MARK); *at;) {
        const size_t space = length_if_first(at, NO_BREAK_SPACE);

        *out++ = (char)(space ? ' ' : *at);
        at += space ? space : 1;
    }
    *out = '\0';
}

bool ct_line_reader_next(struct ct_line_reader *reader, struct ct_strview *line)
{
    while (*reader->at) {
        const size_t length = strcspn(reader->at, "\r\n");

        *line = ct_strview_trim(reader->at, length);
        reader->at += length;
        reader->at += length_if_first(reader->at, "\r\n") ? 2 : *reader->at != '\0';
        reader->number++;
        if (line->length && *line->text != '#')
            return true;
    }
    return false;
}
