#include "watch/wrapper.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

/* Where the stack's end is not known, as on a fiber's, this much at least is mapped. */
#define PAGE_MIN 4096

CT_THREAD_LOCAL struct ct_wrapper_thread ct_self;

static void watch_thread(void)
{
    ct_self.is_watched = true;
}

/* A program that is not position-independent may have only a stub, which leads to the wrapper. */
static bool wraps_malloc(void)
{
    void *const address = dlsym(RTLD_DEFAULT, "malloc");
    const ElfW(Sym) *symbol = NULL;
    Dl_info own, first;

#ifdef __GLIBC__
    dladdr1(address, &first, (void **)&symbol, RTLD_DL_SYMENT);
#endif
    return dladdr(&ct_library, &own) && dladdr(address, &first) &&
           (own.dli_fbase == first.dli_fbase || (symbol && symbol->st_shndx == SHN_UNDEF));
}

/* The linker defines these around the whole module. */
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

struct ct_watch_library ct_library = {
    .start = __ehdr_start, .end = _end, .watch_thread = watch_thread, .wraps_malloc = wraps_malloc};
extern CT_EXPORTED struct ct_watch_library cactus_trace_watch_1_
    __attribute__((alias("ct_library")));

/* Stands in for an allocator while dlsym(), which is looking that up, calls it. */
static void *fail_to_allocate(void)
{
    return NULL;
}

/*
 * A plugin may bring its own libstdc++, which is then in no search but the plugin's. The handle is
 * kept, so that the function stays loaded.
 */
static void *find_for_caller(const char *name, const void *caller)
{
    Dl_info info;
    void *module =
        caller && dladdr(caller, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;

    return module ? dlsym(module, name) : NULL;
}

void (*ct_next_find(struct ct_next *next, const void *caller))(void)
{
    static CT_THREAD_LOCAL const struct ct_next *volatile in_progress;
    const struct ct_next *outer = in_progress;
    const int saved_errno = errno;

    if (outer == next)
        return (void (*)(void))fail_to_allocate;
    in_progress = next;

#ifdef __GLIBC__
    void *found =
        next->version ? dlvsym(RTLD_NEXT, next->name, next->version) : dlsym(RTLD_NEXT, next->name);
#else
    void *found = dlsym(RTLD_NEXT, next->name);
#endif

    if (!found)
        found = find_for_caller(next->name, caller);
    in_progress = outer;
    errno = saved_errno;

    void (*address)(void) = __extension__(void (*)(void)) found;

    __atomic_store_n(&next->address, address, __ATOMIC_RELAXED);
    return address;
}

/* The linker defines these around the section. */
extern __attribute__((visibility("hidden"))) struct ct_next __start_ct_next[], __stop_ct_next[];

/* So that no real-time thread's first call waits for the dynamic loader. */
__attribute__((constructor)) static void find_all(void)
{
    for (struct ct_next *next = __start_ct_next; next < __stop_ct_next; next++)
        ct_next_find(next, NULL);
    dlerror(); /* a C program has no operator new, and must not be handed that error */
}

const struct ct_caller *ct_with_stack_end(struct ct_caller *caller)
{
    const bool is_own_stack = caller->sp >= ct_self.stack_start && caller->sp < ct_self.stack_end;

    caller->stack_end = is_own_stack ? ct_self.stack_end : CT_ROUND_UP(caller->sp, PAGE_MIN);
    return caller;
}

struct ct_call ct_call_begin(const struct cactus_trace_site_ *site, struct ct_caller *caller,
                             uint64_t subject, int32_t holder)
{
    if (ct_is_nested(caller))
        return (struct ct_call){0};
    ct_self.inside = caller->sp;
    return (struct ct_call){
        site ? ct_library.hooks->begin_call(site, ct_with_stack_end(caller), subject, holder) : 0,
        .is_outermost = true};
}

void ct_call_end(struct ct_call *call)
{
    if (call->token)
        ct_library.hooks->end_call(call->token, call->memory, call->release);
    if (call->is_outermost)
        ct_self.inside = 0;
}
