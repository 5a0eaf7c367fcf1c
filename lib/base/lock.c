#include "base/lock.h"

#include <pthread.h>

__extension__ static pthread_mutex_t locks[CT_LOCK_COUNT] = {[0 ... CT_LOCK_COUNT - 1] =
                                                                 PTHREAD_MUTEX_INITIALIZER};

void ct_lock(enum ct_lock lock)
{
    pthread_mutex_lock(&locks[lock]);
}

void ct_unlock(enum ct_lock lock)
{
    pthread_mutex_unlock(&locks[lock]);
}

void ct_lock_all(void)
{
    for (int i = 0; i < CT_LOCK_COUNT; i++)
        pthread_mutex_lock(&locks[i]);
}

void ct_unlock_all(void)
{
    for (int i = CT_LOCK_COUNT; i-- > 0;)
        pthread_mutex_unlock(&locks[i]);
}
