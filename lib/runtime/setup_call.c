#include "runtime/setup_call.h"

#include <cactus_trace/cactus_trace.h>

#include "base/alloc.h"
#include "base/thread.h"

static __thread bool inside __attribute__((tls_model("initial-exec")));
static __thread const char *cause __attribute__((tls_model("initial-exec")));

/* The text itself is on the heap: a library loaded by dlopen gets little thread-local space. */
static pthread_key_t text_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static bool has_key;

static void free_text(void *text)
{
    cause = NULL;
    ct_free(text);
}

static void create_key(void)
{
    /* Pairs with the acquire in delete_key(), which any thread may reach. */
    __atomic_store_n(&has_key, pthread_key_create(&text_key, free_text) == 0, __ATOMIC_RELEASE);
}

/* A module that holds the static library may be unloaded while threads live on. */
__attribute__((destructor(101))) static void delete_key(void)
{
    if (__atomic_load_n(&has_key, __ATOMIC_ACQUIRE))
        pthread_key_delete(text_key);
}

static const char *keep(const struct ct_error *error)
{
    pthread_once(&key_once, create_key);

    struct ct_error *copy = has_key ? pthread_getspecific(text_key) : NULL;

    if (has_key && !copy && (copy = ct_alloc(sizeof *copy)) &&
        pthread_setspecific(text_key, copy) != 0) {
        ct_free(copy);
        copy = NULL;
    }
    if (!copy)
        return "out of memory; if it is locked, raise RLIMIT_MEMLOCK (ulimit -l)";
    *copy = *error;
    return copy->text;
}

bool ct_setup_call_enter(struct ct_setup_call *setup)
{
    if (inside || ct_thread_self()) {
        cause = "a set-up call was made from a message handler or a signal handler";
        return false;
    }
    inside = true;
    setup->saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &setup->cancel_state);
    return true;
}

int ct_setup_call_leave(struct ct_setup_call *setup, int code)
{
    if (code != CT_KEEP_LAST_ERROR)
        cause = code ? keep(&setup->error) : NULL;
    inside = false;
    errno = setup->saved_errno;
    pthread_setcancelstate(setup->cancel_state, NULL);
    return code;
}

const char *cactus_trace_error(void)
{
    return cause ? cause : "";
}
