/* Values as people type them: in any letter case, with spaces around items, and with units. */
#ifndef CT_BASE_PARSE_H
#define CT_BASE_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A piece of a longer string, with no NUL of its own. */
struct ct_word {
    const char *text;
    size_t length;
};

#define CT_WORD_FORMAT(word) (int)(word).length, (word).text /* for "%.*s" */

/* Both leave out the spaces at each end. NULL is empty. */
struct ct_word ct_word(const char *text);
struct ct_word ct_word_trim(const char *text, size_t length);

/* Equal but for ASCII letter case. */
bool ct_word_is(struct ct_word word, const char *text);
bool ct_words_match(struct ct_word a, struct ct_word b);

/* Takes what precedes the first `separator`, or everything, off `rest`. */
struct ct_word ct_word_split(struct ct_word *rest, char separator);

/* Each returns false, and leaves `value` alone, unless the whole word is valid and in range. */
bool ct_parse_count(struct ct_word word, uint64_t *value);
bool ct_parse_switch(struct ct_word word, bool *value); /* on, off, yes, no, true, false, 1, 0 */

/* "4096", "64k", "1.5 MiB", "2GB": every unit is a power of 1024. */
bool ct_parse_size(struct ct_word word, uint64_t *bytes);

/* "500ms", "1.5 s": ns, us, ms, s, min, h. Only zero may go without a unit. */
bool ct_parse_duration(struct ct_word word, uint64_t *ns);

#endif
