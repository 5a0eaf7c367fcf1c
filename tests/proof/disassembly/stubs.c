/* Empty definitions of all that markers.c refers to, so that it links for any target. */
#include <cactus_trace/abi.h>

__thread struct cactus_trace_cursor_ cactus_trace_thread_;

#define STUB(name)                                                                                 \
    void stub_##name(void) __asm__(#name);                                                         \
    void stub_##name(void)                                                                         \
    {                                                                                              \
    }

STUB(start)
STUB(stop)
STUB(helper)
STUB(cactus_trace_attach_)
STUB(cactus_trace_detach_)
STUB(cactus_trace_fresh_id_)
