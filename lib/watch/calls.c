/* The wrappers of calls that may block, but for those that can pace a loop (sleeps.c). */
#include <fcntl.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "watch/blocking_call.h"
#include "watch/threads.h"

/* Without a version, dlsym() before glibc 2.36 gives the condition variables of glibc 2.2. */
#ifdef __x86_64__
#define CONDITION_VERSION "GLIBC_2.3.2"
#else
#define CONDITION_VERSION NULL
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists come with their own */
#define WRAP_IF(may_block, type, name, label, parameters, arguments)                               \
    CT_WRAPPER(type, name, CT_UNPACK parameters)                                                   \
    {                                                                                              \
        CT_BLOCKING_CALL(label, CT_CATEGORY_CALL, may_block);                                      \
        return CT_NEXT(name) arguments;                                                            \
    }
#define WRAP_AS(...) WRAP_IF(true, __VA_ARGS__)
#define WRAP(type, name, ...) WRAP_AS(type, name, #name, __VA_ARGS__)
#define WRAP_SOCKET(name, ...) WRAP_IF(!(flags & MSG_DONTWAIT), ssize_t, name, #name, __VA_ARGS__)

/* Waiting for a condition releases the mutex too. */
#define WRAP_CONDITION(version, name, ...) WRAP_CONDITION_AS(version, name, #name, __VA_ARGS__)
#define WRAP_CONDITION_AS(version, name, label, parameters, arguments)                             \
    CT_VERSIONED_WRAPPER(version, int, name, CT_UNPACK parameters)                                 \
    {                                                                                              \
        if (ct_anyone_waits())                                                                     \
            ct_lock_waits_note_release(mutex, CT_CALLER());                                        \
                                                                                                   \
        CT_BLOCKING_CALL(label, CT_CATEGORY_CALL, true);                                           \
        return CT_NEXT(name) arguments;                                                            \
    }

/* A function whose last argument is optional, and one word. `arguments` has it as `optional`. */
#define WRAP_OPTIONAL(name, label, last, parameters, arguments)                                    \
    CT_WRAPPER(int, name, CT_UNPACK parameters, ...)                                               \
    {                                                                                              \
        va_list rest;                                                                              \
                                                                                                   \
        va_start(rest, last);                                                                      \
        const uintptr_t optional = va_arg(rest, uintptr_t);                                        \
        va_end(rest);                                                                              \
                                                                                                   \
        CT_BLOCKING_CALL(label, CT_CATEGORY_CALL, true);                                           \
        return CT_NEXT(name) arguments;                                                            \
    }

/* A function like printf(), which is passed on to its form that takes a va_list, `rest`. */
#define WRAP_PRINTF(name, label, parameters, next, arguments)                                      \
    CT_EXPORTED int ct_wrap_##name(CT_UNPACK parameters, ...) __asm__(#name);                      \
    int ct_wrap_##name(CT_UNPACK parameters, ...)                                                  \
    {                                                                                              \
        CT_BLOCKING_CALL(label, CT_CATEGORY_CALL, true);                                           \
        va_list rest;                                                                              \
                                                                                                   \
        va_start(rest, format);                                                                    \
        const int result = CT_NEXT(next) arguments;                                                \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define BYTES const void *data, size_t size
#define ROOM void *data, size_t size
#define UNTIL const void *until
#define FORMAT const char *format

/* Under its plain name, a function takes an offset as a long, whatever off_t is here. */
/* clang-format off */
WRAP(ssize_t, write, (int fd, BYTES), (fd, data, size))
WRAP(ssize_t, writev, (int fd, const void *parts, int count), (fd, parts, count))
WRAP(ssize_t, readv, (int fd, const void *parts, int count), (fd, parts, count))
WRAP(ssize_t, pwrite, (int fd, BYTES, long at), (fd, data, size, at))
WRAP(ssize_t, pread, (int fd, ROOM, long at), (fd, data, size, at))
WRAP_OPTIONAL(open, "open", flags, (const char *path, int flags), (path, flags, optional))
WRAP_OPTIONAL(openat, "openat", flags, (int at, const char *path, int flags),
              (at, path, flags, optional))
WRAP_OPTIONAL(ioctl, "ioctl", request, (int fd, unsigned long request), (fd, request, optional))
WRAP(int, fsync, (int fd), (fd))
WRAP(int, fdatasync, (int fd), (fd))
WRAP(int, msync, (ROOM, int flags), (data, size, flags))
WRAP(int, flock, (int fd, int operation), (fd, operation))
WRAP(int, tcdrain, (int fd), (fd))

WRAP_SOCKET(send, (int fd, BYTES, int flags), (fd, data, size, flags))
WRAP_SOCKET(sendto, (int fd, BYTES, int flags, const void *to, socklen_t length),
            (fd, data, size, flags, to, length))
WRAP_SOCKET(sendmsg, (int fd, const void *message, int flags), (fd, message, flags))
WRAP_SOCKET(recv, (int fd, ROOM, int flags), (fd, data, size, flags))
WRAP_SOCKET(recvfrom, (int fd, ROOM, int flags, void *from, socklen_t *length),
            (fd, data, size, flags, from, length))
WRAP_SOCKET(recvmsg, (int fd, void *message, int flags), (fd, message, flags))
WRAP(int, connect, (int fd, const void *to, socklen_t length), (fd, to, length))
WRAP(int, accept, (int fd, void *from, socklen_t *length), (fd, from, length))
WRAP(int, getaddrinfo, (const char *host, const char *port, const void *hints, void **out),
     (host, port, hints, out))

WRAP_CONDITION(CONDITION_VERSION, pthread_cond_wait, (void *condition, void *mutex),
               (condition, mutex))
WRAP_CONDITION(CONDITION_VERSION, pthread_cond_timedwait, (void *condition, void *mutex, UNTIL),
               (condition, mutex, until))
WRAP(int, sem_wait, (void *semaphore), (semaphore))
WRAP(int, sem_timedwait, (void *semaphore, UNTIL), (semaphore, until))
WRAP(int, pthread_barrier_wait, (void *barrier), (barrier))
WRAP(int, pthread_join, (uintptr_t thread, void **result), (thread, result))
WRAP(pid_t, waitpid, (pid_t pid, int *status, int options), (pid, status, options))
WRAP(int, system, (const char *command), (command))

/* The calls that stdio makes inside libc cannot be wrapped, so its own functions are. */
WRAP(void *, fopen, (const char *path, const char *mode), (path, mode))
WRAP(int, fclose, (void *file), (file))
WRAP(int, fflush, (void *file), (file))
WRAP(size_t, fwrite, (BYTES, size_t count, void *file), (data, size, count, file))
WRAP(size_t, fread, (ROOM, size_t count, void *file), (data, size, count, file))
WRAP(char *, fgets, (char *line, int size, void *file), (line, size, file))
WRAP(int, fputs, (const char *text, void *file), (text, file))
WRAP(int, puts, (const char *text), (text))
WRAP(int, vprintf, (FORMAT, va_list rest), (format, rest))
WRAP(int, vfprintf, (void *file, FORMAT, va_list rest), (file, format, rest))
WRAP_PRINTF(printf, "printf", (FORMAT), vprintf, (format, rest))
WRAP_PRINTF(fprintf, "fprintf", (void *file, FORMAT), vfprintf, (file, format, rest))

#ifdef __GLIBC__
WRAP_AS(ssize_t, pwrite64, "pwrite", (int fd, BYTES, off64_t at), (fd, data, size, at))
WRAP_AS(ssize_t, pread64, "pread", (int fd, ROOM, off64_t at), (fd, data, size, at))
WRAP_OPTIONAL(open64, "open", flags, (const char *path, int flags), (path, flags, optional))
WRAP_OPTIONAL(openat64, "openat", flags, (int at, const char *path, int flags),
              (at, path, flags, optional))
WRAP_AS(void *, fopen64, "fopen", (const char *path, const char *mode), (path, mode))
WRAP_CONDITION(NULL, pthread_cond_clockwait, (void *condition, void *mutex, clockid_t clock, UNTIL),
               (condition, mutex, clock, until))
WRAP(int, sem_clockwait, (void *semaphore, clockid_t clock, UNTIL), (semaphore, clock, until))

/* _FORTIFY_SOURCE, which some distributions set, calls these instead. */
WRAP_AS(int, __vprintf_chk, "vprintf", (int level, FORMAT, va_list rest), (level, format, rest))
WRAP_AS(int, __vfprintf_chk, "vfprintf", (void *file, int level, FORMAT, va_list rest),
        (file, level, format, rest))
WRAP_PRINTF(__printf_chk, "printf", (int level, FORMAT), __vprintf_chk, (level, format, rest))
WRAP_PRINTF(__fprintf_chk, "fprintf", (void *file, int level, FORMAT), __vfprintf_chk,
            (file, level, format, rest))
WRAP_AS(ssize_t, __read_chk, "read", (int fd, ROOM, size_t room), (fd, data, size, room))
WRAP_IF(!(flags & MSG_DONTWAIT), ssize_t, __recv_chk, "recv",
        (int fd, ROOM, size_t room, int flags), (fd, data, size, room, flags))
#endif

#ifdef CT_HAS_TIME64_FUNCTIONS
WRAP_OPTIONAL(__ioctl_time64, "ioctl", request, (int fd, unsigned long request),
              (fd, request, optional))
WRAP_IF(!(flags & MSG_DONTWAIT), ssize_t, __sendmsg64, "sendmsg",
        (int fd, const void *message, int flags), (fd, message, flags))
WRAP_IF(!(flags & MSG_DONTWAIT), ssize_t, __recvmsg64, "recvmsg",
        (int fd, void *message, int flags), (fd, message, flags))
WRAP_CONDITION_AS(NULL, __pthread_cond_timedwait64, "pthread_cond_timedwait",
                  (void *condition, void *mutex, UNTIL), (condition, mutex, until))
WRAP_CONDITION_AS(NULL, __pthread_cond_clockwait64, "pthread_cond_clockwait",
                  (void *condition, void *mutex, clockid_t clock, UNTIL),
                  (condition, mutex, clock, until))
WRAP_AS(int, __sem_timedwait64, "sem_timedwait", (void *semaphore, UNTIL), (semaphore, until))
WRAP_AS(int, __sem_clockwait64, "sem_clockwait", (void *semaphore, clockid_t clock, UNTIL),
        (semaphore, clock, until))
#endif
/* clang-format on */

static bool is_futex_wait(long number, long operation)
{
    operation &= FUTEX_CMD_MASK;
#ifdef SYS_futex_time64
    number = number == SYS_futex_time64 ? SYS_futex : number;
#endif
    return number == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET ||
                                   operation == FUTEX_LOCK_PI);
}

/* std::future and std::atomic wait through this, and a deadline policy is set through it. */
CT_WRAPPER(long, syscall, long number, ...)
{
    long words[6];
    va_list rest;

    va_start(rest, number);
    for (size_t i = 0; i < CT_COUNT(words); i++)
        words[i] = va_arg(rest, long);
    va_end(rest);

    CT_BLOCKING_CALL("futex", CT_CATEGORY_CALL, is_futex_wait(number, words[1]));
    const long result =
        CT_NEXT(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);

    if (number == SYS_sched_setattr)
        ct_note_policy_change();
    return result;
}
