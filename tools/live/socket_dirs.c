#include "live/socket_dirs.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/parse.h"
#include "cli/status.h"

static int add_dir(struct ct_socket_dirs *dirs, const char *path, bool create,
                   struct ct_error *error)
{
    int code = ct_socket_dir_open(&dirs->items[dirs->count], path, create, error);

    dirs->count += code == 0;
    return code == -ENOENT && !create ? 0 : code;
}

static int add_defaults(struct ct_socket_dirs *dirs, bool create, struct ct_error *error)
{
    char path[PATH_MAX];
    struct ct_error other_error;

    ct_socket_dir_default(path);

    int code = add_dir(dirs, path, create, error);

    if (!ct_socket_dir_other_default(path))
        return code;

    /* Any user can take the name in /tmp, so one failure of the two is only a warning. */
    int other_code = add_dir(dirs, path, create, &other_error);

    if (code || other_code)
        ct_cli_warn("%s", other_code ? other_error.text : error->text);
    return other_code ? code : 0;
}

int ct_socket_dirs_open(struct ct_socket_dirs *dirs, bool create, struct ct_error *error)
{
    struct ct_strview setting = ct_strview(getenv("CACTUS_TRACE_CONTROL"));
    char path[PATH_MAX];
    bool on = !ct_strview_is(setting, "none");

    dirs->count = 0;
    if (on && setting.length && !ct_parse_switch(setting, &on)) {
        snprintf(path, sizeof path, "%.*s", CT_STRVIEW_FORMAT(setting));
        return add_dir(dirs, path, create, error);
    }
    if (!on)
        return CT_FAIL(error, EINVAL, "CACTUS_TRACE_CONTROL is off, so no process can be found");
    return add_defaults(dirs, create, error);
}

void ct_socket_dirs_close(struct ct_socket_dirs *dirs)
{
    while (dirs->count)
        ct_socket_dir_close(&dirs->items[--dirs->count]);
}
