#include "cli/nearest.h"

#include <ctype.h>
#include <string.h>

#include "base/compiler.h"

#define LENGTH_MAX 128 /* only this many bytes of each name count */

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Levenshtein distance, except that swapping two neighbours counts as one edit. */
static size_t distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LENGTH_MAX);
    size_t b_length = strnlen(b, LENGTH_MAX);
    size_t rows[3][LENGTH_MAX + 1] = {{0}}; /* the last three rows of the matrix */

    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];

        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = CT_MIN(above[j], row[j - 1]) + 1;
            row[j] = CT_MIN(row[j], above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = CT_MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void ct_nearest_offer(struct ct_nearest *nearest, const char *name)
{
    size_t edits = distance(nearest->wanted, name);

    if (!nearest->best || edits < nearest->distance) {
        nearest->best = name;
        nearest->distance = edits;
    }
}

bool ct_nearest_is_close(const struct ct_nearest *nearest)
{
    size_t length = strlen(nearest->wanted);

    return nearest->best && length > 1 &&
           (nearest->distance <= (length + 1) / 3 ||
            strncmp(nearest->best, nearest->wanted, length) == 0);
}
