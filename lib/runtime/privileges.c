#include "runtime/privileges.h"

#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/settings_file.h"

#define PREFIX "CACTUS_TRACE_"
#define BIT(capability) (1ULL << (capability))

/* With these, no setting can make the library open a file or a port that the user could not. */
#define HARMLESS_CAPABILITIES                                                                      \
    (BIT(CAP_SYS_NICE) | BIT(CAP_IPC_LOCK) | BIT(CAP_NET_RAW) | BIT(CAP_NET_ADMIN) |               \
     BIT(CAP_SYS_TIME) | BIT(CAP_WAKE_ALARM) | BIT(CAP_BLOCK_SUSPEND))

/* The permitted set, since the program may make those effective at any time. */
static bool has_only_harmless_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};

    return syscall(SYS_capget, &header, sets) == 0 &&
           !(((uint64_t)sets[1].permitted << 32 | sets[0].permitted) & ~HARMLESS_CAPABILITIES);
}

/* By the ids at exec, since a program that has called seteuid() can get the old one back. */
static bool is_set_id(void)
{
    return getauxval(AT_UID) != getauxval(AT_EUID) || getauxval(AT_GID) != getauxval(AT_EGID);
}

bool ct_environment_is_usable(bool is_trusted)
{
    return !getauxval(AT_SECURE) ||
           (is_trusted && !is_set_id() && has_only_harmless_capabilities());
}

/* The names of the CACTUS_TRACE_ variables that are set, as many as fit, separated by ", ". */
static size_t list_variables(char *out, size_t size)
{
    size_t length = 0;

    for (char **variable = environ; variable && *variable && length < size; variable++)
        if (strncmp(*variable, PREFIX, strlen(PREFIX)) == 0)
            length += (size_t)snprintf(out + length, size - length, "%s%.*s", length ? ", " : "",
                                       (int)strcspn(*variable, "="), *variable);
    return length;
}

void ct_environment_report_ignored(bool is_trusted)
{
    static bool has_reported; /* atomic and relaxed: it guards no other data */
    const bool could_trust = !is_trusted && ct_environment_is_usable(true);
    char names[160];

    if (!list_variables(names, sizeof names) ||
        __atomic_exchange_n(&has_reported, true, __ATOMIC_RELAXED))
        return;
    ct_message("ignoring %s, since this program %s. Root can give settings in " CT_SETTINGS_FILE
               "%s",
               names,
               is_set_id()   ? "is set-user-ID or set-group-ID"
               : could_trust ? "has file capabilities"
                             : "has capabilities that a setting could misuse",
               could_trust ? ", and TRUST_ENVIRONMENT=on there or in the program's options lets "
                             "the variables through"
                           : "");
}
