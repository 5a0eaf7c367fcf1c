#include "runtime/settings_file.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/typed_text.h"

#define TEXT_MAX (16 * CT_KIB)
#define SETTINGS_MAX 64

/*
 * Written only under `once`. What it points to is allocated only if there is a file, and is kept.
 */
static struct {
    char *text;
    struct ct_file_setting *settings;
    size_t count;
    int code;
    struct ct_error error;
} file;

static bool only_root_can_change(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == 0 &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* A file that may not be used is left out with a message, so that the other settings still work. */
static int open_file(void)
{
    const int fd = open(CT_SETTINGS_FILE, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct ct_error warning;

    if (fd >= 0 && only_root_can_change(fd))
        return fd;
    if (fd >= 0) {
        close(fd);
        ct_message(CT_SETTINGS_FILE " is ignored: it must be a file of root's that nobody else "
                                    "can write to, as with mode 644");
    } else if (errno != ENOENT) {
        ct_error_set(&warning, errno, CT_SETTINGS_FILE " is ignored");
        ct_message("%s", warning.text);
    }
    return -1;
}

static int read_text(int fd, struct ct_error *error)
{
    if (!(file.text = ct_alloc(TEXT_MAX + 1)) ||
        !(file.settings = ct_alloc(SETTINGS_MAX * sizeof *file.settings)))
        return CT_FAIL_MEMORY(error);

    const ssize_t length = read(fd, file.text, TEXT_MAX + 1);

    if (length < 0)
        return CT_FAIL_ERRNO(error, "cannot read " CT_SETTINGS_FILE);
    if (length > (ssize_t)TEXT_MAX || memchr(file.text, 0, (size_t)length))
        return CT_FAIL(error, EINVAL, CT_SETTINGS_FILE " is not text of at most 16 KiB, in UTF-8");
    ct_typed_text_clean(file.text);
    return 0;
}

static struct ct_strview without_prefix(struct ct_strview text, const char *prefix)
{
    const size_t length = strlen(prefix);

    return text.length >= length && ct_strview_is((struct ct_strview){text.text, length}, prefix)
               ? ct_strview_trim(text.text + length, text.length - length)
               : text;
}

/* As in a shell, a comment starts at a # that follows a space and is not in quotes. */
static struct ct_strview without_comment(struct ct_strview line)
{
    char quote = 0;

    for (size_t at = 1; at < line.length; at++) {
        const char c = line.text[at];

        if (c == quote || (!quote && (c == '"' || c == '\'') && strchr("= \t", line.text[at - 1])))
            quote = (char)(quote ? 0 : c);
        else if (!quote && c == '#' && strchr(" \t", line.text[at - 1]))
            return ct_strview_trim(line.text, at);
    }
    return line;
}

static bool is_between(struct ct_strview text, char first, char last)
{
    return text.length >= 2 && text.text[0] == first && text.text[text.length - 1] == last;
}

static struct ct_strview inside(struct ct_strview text)
{
    return ct_strview_trim(text.text + 1, text.length - 2);
}

/* By the file that runs, since whoever starts a program chooses its argv[0]. */
static bool is_this_program(struct ct_strview path)
{
    char terminated[PATH_MAX];
    struct stat named, running;

    snprintf(terminated, sizeof terminated, "%.*s", CT_STRVIEW_FORMAT(path));
    return stat(terminated, &named) == 0 && stat("/proc/self/exe", &running) == 0 &&
           named.st_dev == running.st_dev && named.st_ino == running.st_ino;
}

static int add_setting(struct ct_strview line, size_t number, struct ct_error *error)
{
    struct ct_strview value = line;
    const struct ct_strview name = without_prefix(ct_strview_split(&value, '='), "export ");

    if (!memchr(line.text, '=', line.length))
        return CT_FAIL(error, EINVAL, "\"%.*s\" is neither NAME=VALUE nor [/path/of/a/program]",
                       (int)CT_MIN(line.length, 100), line.text);
    if (is_between(value, '"', '"') || is_between(value, '\'', '\''))
        value = inside(value);
    else if (value.length &&
             (strchr("\"'", *value.text) || strncmp(value.text, "\xE2\x80", 2) == 0))
        return CT_FAIL(error, EINVAL, "the quotes are not a pair of \" or of '");
    if (file.count == SETTINGS_MAX)
        return CT_FAIL(error, EINVAL, "a program can have at most %d settings", SETTINGS_MAX);
    file.settings[file.count++] =
        (struct ct_file_setting){without_prefix(name, "CACTUS_TRACE_"), value, number};
    return 0;
}

static int parse(struct ct_error *error)
{
    struct ct_line_reader lines = {.at = file.text};
    bool applies = true;
    int code = 0;

    for (struct ct_strview line; code == 0 && ct_line_reader_next(&lines, &line);) {
        line = without_comment(line);
        if (!is_between(line, '[', ']'))
            code = applies ? add_setting(line, lines.number, error) : 0;
        else if (*inside(line).text == '/')
            applies = is_this_program(inside(line));
        else
            code = CT_FAIL(error, EINVAL, "a section needs the full path of a program");
    }
    return code
               ? CT_FAIL(error, -code, CT_SETTINGS_FILE ", line %zu: %s", lines.number, error->text)
               : 0;
}

static void load(void)
{
    const int fd = open_file();

    if (fd < 0)
        return;
    if ((file.code = read_text(fd, &file.error)) == 0)
        file.code = parse(&file.error);
    close(fd);
}

int ct_settings_file_read(const struct ct_file_setting **settings, size_t *count,
                          struct ct_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);
    *settings = file.settings;
    *count = file.count;
    if (file.code)
        *error = file.error;
    return file.code;
}
