#include "live/last_events.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/thread.h"
#include "black_box/directory.h"
#include "cli/status.h"
#include "live/launch.h"
#include "recovery/recover.h"

/* A dying process closes its socket a little before its lock goes. */
#define DEATH_TIMEOUT CT_SECOND

static const char *path_of(int fd)
{
    static char path[32];

    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return path;
}

void ct_last_events_prepare(struct ct_connection *connection)
{
    const int passed = connection->black_box;

    if (passed < 0)
        return;
    connection->black_box = open(path_of(passed), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    close(passed);
}

static void find_path(int fd, char path[PATH_MAX])
{
    struct stat status;
    ssize_t length =
        fstat(fd, &status) == 0 && status.st_nlink ? readlink(path_of(fd), path, PATH_MAX - 1) : 0;

    path[CT_MAX(length, 0)] = '\0';
}

void ct_last_events_recover(struct ct_connection *connection, struct ct_ctrace_reader *reader,
                            char box_path[PATH_MAX])
{
    const uint64_t deadline = ct_now() + DEATH_TIMEOUT;
    struct ct_block_position position;
    struct ct_recovery recovery = {connection->black_box, "its black box", .after = &position};
    struct ct_box_header header;
    struct ct_error error;

    /* A process that has shut down only gave up on a capture that did not keep up. */
    if (recovery.fd < 0 || !ct_box_header_read(recovery.fd, &header) || header.is_closed ||
        !header.checkpoint)
        return;
    while (!ct_box_is_abandoned(recovery.fd)) {
        if (ct_now() >= deadline)
            return;
        ct_idle(NULL, 0, ct_now() + CT_MS, NULL);
    }
    if (!ct_ctrace_break_off(reader, &position))
        return;
    recovery.cause = ct_launch_cause_of_death(connection->pid);
    if (ct_recover(&recovery, &error) != 0) {
        ct_cli_warn("%s: %s", connection->label, error.text);
        return;
    }

    bool is_readable = dup3(fileno(recovery.trace), connection->fd, O_CLOEXEC) >= 0;

    fclose(recovery.trace);
    ct_cli_note("%s did not end cleanly; its last events are from its black box%s",
                connection->label, recovery.damage ? ", which is damaged" : "");
    if (is_readable && !recovery.damage)
        find_path(recovery.fd, box_path);
}
