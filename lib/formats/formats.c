#include "formats/formats.h"

#include <string.h>

#include "formats/chrome/chrome.h"
#include "formats/ctf/ctf.h"
#include "formats/ctrace/ctrace.h"
#include "formats/perfetto/perfetto.h"

const struct ct_format ct_formats[] = {
    {"chrome", {".json"}, false, .new_sink = ct_chrome_sink},
    {"perfetto", {".pftrace", ".perfetto-trace"}, true, .new_sink = ct_perfetto_sink},
    {"ctrace", {".ctrace"}, true, .new_sink = ct_ctrace_sink},
    {"ctf", {NULL}, true, .new_sink = ct_ctf_sink, .is_directory = true},
    {"sqlite", {".sqlite", ".sqlite3", ".db"}, true, .new_sink = NULL},
    {0},
};

int ct_format_new_file(const struct ct_format *format, struct ct_file **file, const char *pattern,
                       struct ct_error *error)
{
    return format->is_directory ? ct_file_new_directory(file, pattern, error)
                                : ct_file_new(file, pattern, error);
}

const struct ct_format *ct_format_named(struct ct_strview name)
{
    for (const struct ct_format *format = ct_formats; format->name; format++)
        if (ct_strview_is(name, format->name))
            return format;
    return NULL;
}

const struct ct_format *ct_format_of_path(struct ct_strview path)
{
    const char *dot = memrchr(path.text, '.', path.length);

    if (!dot)
        return NULL;

    struct ct_strview extension = {dot, (size_t)(path.text + path.length - dot)};

    for (const struct ct_format *format = ct_formats; format->name; format++)
        for (size_t i = 0; i < CT_COUNT(format->extensions) && format->extensions[i]; i++)
            if (ct_strview_is(extension, format->extensions[i]))
                return format;
    return NULL;
}
