#include "base/thread_create.h"

#include <errno.h>
#include <link.h>
#include <signal.h>

#include "base/affinity.h"
#include "base/compiler.h"

/* Small, since mlockall makes all of it resident. */
#define STACK_BYTES (256 * CT_KIB)

/* glibc takes the host's thread-local variables out of each stack. */
static int add_tls_size(struct dl_phdr_info *module, size_t size, void *total)
{
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += module->dlpi_phdr[i].p_memsz;
    return 0;
}

int ct_thread_create(pthread_t *handle, bool inherit, void *(*run)(void *), void *argument)
{
    size_t stack = STACK_BYTES;
    pthread_attr_t attributes;
    sigset_t all, previous;
    cpu_set_t cores = {0};

    dl_iterate_phdr(add_tls_size, &stack);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, CT_ROUND_UP(stack, 64 * CT_KIB));
    if (!inherit) {
        ct_affinity_for_library_threads(&cores);
        pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
        pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
        pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
        pthread_attr_setschedparam(&attributes, &(struct sched_param){0});
    }
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);

    int code = pthread_create(handle, &attributes, run, argument);

    /* A cpuset may forbid those cores. A size of 0 takes the attribute back. */
    if (code == EINVAL || code == EPERM) {
        pthread_attr_setaffinity_np(&attributes, 0, &cores);
        code = pthread_create(handle, &attributes, run, argument);
    }
    /* A caller under SCHED_IDLE, or in a sandbox, may not choose the policy. */
    if (code == EPERM) {
        pthread_attr_setinheritsched(&attributes, PTHREAD_INHERIT_SCHED);
        code = pthread_create(handle, &attributes, run, argument);
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return code;
}
