/* The administrator's settings, in a file that only root can change. See docs/settings.md. */
#pragma once

#include "base/error.h"
#include "base/strview.h"

#define CT_SETTINGS_FILE CT_SYSCONFDIR "/cactus_trace.conf"

struct ct_file_setting {
    struct ct_strview name; /* without CACTUS_TRACE_ */
    struct ct_strview value;
    size_t line;
};

/*
 * The lines that apply to this program, in order. The file is read at the first call, and they last
 * as long as the process. After a failure, there are those before the bad line.
 */
int ct_settings_file_read(const struct ct_file_setting **settings, size_t *count,
                          struct ct_error *error);
