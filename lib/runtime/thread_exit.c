#include "runtime/thread_exit.h"

#include <errno.h>
#include <pthread.h>

#include "base/compiler.h"

#define HANDLERS_MAX 3 /* one for each caller of ct_at_thread_exit() */

/* libc calls key destructors in up to four rounds, and the sanitizers use the last. */
#define ROUNDS 3

/* glibc keeps the values of this many keys in the thread itself, and allocates for the others. */
#define KEYS_IN_THREAD 32

static CT_THREAD_LOCAL void (*handlers[HANDLERS_MAX])(void);

static pthread_key_t key;
static int key_error = EAGAIN;
static const char rounds[ROUNDS]; /* the key's value points to the present round */

static void on_thread_exit(void *round)
{
    if (round != &rounds[ROUNDS - 1])
        pthread_setspecific(key, (const char *)round + 1);
    else
        for (int i = 0; i < HANDLERS_MAX && handlers[i]; i++)
            handlers[i]();
}

static void create_key(void)
{
    /* Pairs with the acquire in delete_key(), which does not go through pthread_once(). */
    __atomic_store_n(&key_error, pthread_key_create(&key, on_thread_exit), __ATOMIC_RELEASE);
}

/* A plugin that contains the static library may be unloaded while threads live on. */
__attribute__((destructor(101))) static void delete_key(void)
{
    if (__atomic_load_n(&key_error, __ATOMIC_ACQUIRE) == 0)
        pthread_key_delete(key);
}

bool ct_thread_exit_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, create_key);

    /* Setting the key to what it is makes that code of libc resident. */
    return key_error == 0 && key < KEYS_IN_THREAD &&
           pthread_setspecific(key, pthread_getspecific(key)) == 0;
}

int ct_at_thread_exit(void (*handler)(void))
{
    ct_thread_exit_prepare();
    for (int i = 0; i < HANDLERS_MAX && key_error == 0; i++) {
        if (!handlers[i] || handlers[i] == handler) {
            handlers[i] = handler;
            return pthread_setspecific(key, rounds);
        }
    }
    return key_error ? key_error : ENOMEM;
}
