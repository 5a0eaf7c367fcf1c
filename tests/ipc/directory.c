/* The socket directory: where it is, who may use it, and how stale sockets are removed. */
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ipc/socket_dir.h"
#include "support/live/fixture.h"

#define NOBODY 65534

TestSuite(directory, .init = live_set_up);

static mode_t mode_of(const char *path)
{
    struct stat status;

    cr_assert_eq(stat(ct_test_path(path), &status), 0, "%s", path);
    return status.st_mode & 07777;
}

static void need_root(void)
{
    if (geteuid() != 0)
        cr_skip_test("only root can act as a second user");
}

static void clear_umask(void)
{
    umask(0);
}

Test(directory, is_private_and_empty_after_exit)
{
    struct ct_child *process =
        ct_spawn(.argv = CT_LIST(traced_path("arm")), .before_exec = clear_umask);

    ct_child_wait_line(process, "ready");
    cr_assert_eq(mode_of("control"), 0700);
    cr_assert_eq(count_sockets(), 1);
    cr_assert_eq(mode_of(ct_test_glob("control/*.sock", NULL)[0]), 0600);
    ct_assert_status(ct_child_wait(process), 0);
    ct_assert_text(process->err, "");
    cr_assert_eq(count_sockets(), 0);
}

Test(directory, is_in_the_runtime_directory_by_default)
{
    unsetenv("CACTUS_TRACE_CONTROL");
    setenv("XDG_RUNTIME_DIR", ct_test_dir(), 1);

    struct ct_child *process = traced_start("arm", NULL);

    cr_assert_eq(mode_of("cactus_trace"), 0700);
    cr_assert_eq(listed(process, "pid"), process->pid);
}

/* Only the name is worked out: the real default directory is not this test's. */
Test(directory, is_in_tmp_without_a_usable_runtime_directory)
{
    char path[PATH_MAX];

    for (const char *const *bad = CT_LIST("", "relative", ct_test_path("missing")); *bad; bad++) {
        setenv("XDG_RUNTIME_DIR", *bad, 1);
        ct_socket_dir_default(path);
        ct_assert_text(path, ct_test_format("/tmp/cactus_trace-%u", geteuid()));
    }
}

static void need_namespaces(void)
{
    if (ct_run(.argv = CT_LIST("sh", "-c", "unshare -mpf --mount-proc true"))->status != 0)
        cr_skip_test("this user cannot make mount and process namespaces");
}

/* With a /tmp and a /run of its own. They may hide the build, so its paths are relative. */
Test(directory, lets_a_daemon_and_a_login_find_each_other)
{
    static const char script[] =
        "mount -t tmpfs none /tmp; mount -t tmpfs none /run\n"
        "login=/run/user/$(id -u); mkdir -p $login /run/private; mkfifo /run/in /run/out\n"
        "exec 3<>/run/in 4<>/run/out\n"
        "for runtime in '' $login; do\n"
        "  XDG_RUNTIME_DIR=$runtime tests/programs/traced </run/in >&4 3>&- &\n"
        "  read -r ready <&4\n"
        "done\n"
        "for runtime in '' $login /run/private; do\n"
        "  XDG_RUNTIME_DIR=$runtime bin/cactus-trace list | wc -l\n"
        "done\n"
        "ls /tmp/cactus_trace-* | wc -l; exec 3>&-; wait\n";

    need_namespaces();
    ct_assert_text(output_of(ct_run(.argv = CT_LIST("unshare", "-m", "sh", "-ec", script),
                                    .env = CT_LIST("CACTUS_TRACE_CONTROL", "LD_LIBRARY_PATH=lib"),
                                    .cwd = ct_test_built("."))),
                   "3\n3\n1\n1\n");
}

Test(directory, is_shared_by_containers_whose_processes_have_one_id)
{
    struct ct_child *containers[2];

    need_namespaces();
    for (size_t i = 0; i < 2; i++) {
        containers[i] = ct_spawn(.argv = CT_LIST("unshare", "-pf", "--mount-proc", "--kill-child",
                                                 traced_path("arm")));
        ct_child_wait_line(containers[i], "ready");
    }

    struct ct_child *capture = capture_start("-o", "all.ctrace");

    ct_wait_until(ct_test_count(command_ok("list"), "captured") == 2);
    cr_assert_not(strstr(command_ok("list", "--csv"), "\n1,"));
    traced_do(containers[0], "spans 1");
    traced_do(containers[1], "spans 1");
    interrupt(capture);
    ct_assert_text(query_trace("all.ctrace", "select pid from span order by 1"), "1\n10000001\n");
}

Test(directory, may_be_longer_than_a_socket_address)
{
    setenv("CACTUS_TRACE_CONTROL", ct_test_path(ct_test_format("%0200d", 1)), 1);

    struct ct_child *process = traced_start("arm", NULL);

    cr_assert_eq(listed(process, "pid"), process->pid);
}

Test(directory, off_leaves_no_socket_and_no_thread)
{
    setenv("XDG_RUNTIME_DIR", ct_test_dir(), 1);
    setenv("CACTUS_TRACE_CONTROL", " Off ", 1);

    struct ct_child *process = traced_start("arm", NULL);
    struct ct_child *list = command_run("list");

    cr_assert_not(ct_test_exists("cactus_trace"));
    cr_assert_not(strstr(ct_shell("cat /proc/%d/task/*/comm", process->pid), "cactus-control"));
    ct_assert_status(list, 1);
    ct_assert_contains(list->err, "CACTUS_TRACE_CONTROL is off");
}

static void assert_refused(const char *why)
{
    struct ct_child *process = traced_start("arm", CT_LIST("CACTUS_TRACE_OUTPUT=own.ctrace"));
    struct ct_child *list = command_run("list");

    cr_assert_eq(count_sockets(), 0);
    traced_do(process, "spans 3");
    ct_assert_status(ct_child_wait(process), 0);
    ct_assert_contains(process->err, why);
    ct_assert_text(query_trace("own.ctrace", "select count(*) from span"), "3\n");
    ct_assert_status(list, 1);
    ct_assert_contains(list->err, why);
}

Test(directory, that_others_can_write_to_is_refused)
{
    ct_shell("mkdir -m 777 control");
    assert_refused("other users can write");
}

Test(directory, that_is_a_link_is_refused)
{
    ct_shell("mkdir -m 700 real && ln -s real control");
    assert_refused("is a symbolic link");
}

Test(directory, of_another_user_is_refused)
{
    need_root();
    ct_shell("mkdir -m 700 control && chown %d control", NOBODY);
    assert_refused("belongs to user 65534");
}

Test(directory, that_is_unusable_by_default_causes_no_message)
{
    ct_shell("touch cactus_trace");

    struct ct_child *process =
        traced_start("arm", CT_LIST("CACTUS_TRACE_CONTROL",
                                    ct_test_format("XDG_RUNTIME_DIR=%s", ct_test_dir())));

    ct_assert_status(ct_child_wait(process), 0);
    ct_assert_text(process->err, "");
}

Test(directory, both_ends_refuse_a_peer_of_another_user)
{
    struct ct_socket_dir dir;
    struct ct_socket_entry entry;
    struct ct_error error;
    pid_t pid = 0;

    cr_assert_eq(ct_socket_dir_open(&dir, ct_test_path("control"), true, &error), 0);

    int listener = ct_socket_entry_listen(&dir, CT_PROCESS_SOCKET, &entry, &error);

    cr_assert_geq(ct_socket_entry_connect(&dir, &entry, &pid), 0);
    cr_assert_geq(ct_socket_entry_accept(&dir, listener, &pid), 0);
    cr_assert_eq(pid, getpid());
    dir.owner++;
    cr_assert_eq(ct_socket_entry_connect(&dir, &entry, &pid), -EPERM);
    cr_assert_eq(ct_socket_entry_accept(&dir, listener, &pid), -EPERM);
}

static void leave_a_stale_socket(void)
{
    struct ct_child *process = traced_start("dead", NULL);

    ct_child_signal(process, SIGKILL);
    ct_assert_status(ct_child_wait(process), 128 + SIGKILL);
    cr_assert_eq(count_sockets(), 1);
}

Test(directory, loses_dead_sockets_at_the_next_init)
{
    leave_a_stale_socket();
    ct_assert_status(ct_child_wait(traced_start("arm", NULL)), 0);
    cr_assert_eq(count_sockets(), 0);
}

Test(directory, loses_a_dead_socket_whose_id_lives_again_but_no_other_file)
{
    leave_a_stale_socket();
    ct_shell("mv control/*.sock control/%d-0123456789abcdef.sock", getpid());
    ct_shell("touch control/7-0123456789abcdef.sock control/notes");
    ct_assert_text(command_ok("list", "--json"), "[]\n");
    ct_assert_text(ct_shell("ls control"), "7-0123456789abcdef.sock\nnotes\n");
}

Test(directory, keeps_a_live_socket_whose_id_is_another_namespaces)
{
    struct ct_child *process = traced_start("arm", NULL);

    ct_shell("mv control/*.sock control/%d-0123456789abcdef.sock", INT32_MAX);
    ct_assert_status(ct_child_wait(traced_start("leg", NULL)), 0);
    cr_assert_eq(listed(process, "pid"), process->pid);
}

Test(directory, keeps_the_socket_when_a_child_exits)
{
    struct ct_child *process = traced_start("arm", NULL);

    traced_do(process, "fork 0");
    cr_assert_eq(count_sockets(), 1);
    cr_assert_eq(listed(process, "pid"), process->pid);
}

Test(directory, follows_shutdown_and_a_second_init)
{
    struct ct_child *process = traced_start("arm", NULL);

    traced_do(process, "shutdown");
    cr_assert_eq(count_sockets(), 0);
    traced_do(process, "init");
    cr_assert_eq(listed(process, "pid"), process->pid);
}
