/* The functions at an address of a binary, with those that were inlined there. */
#pragma once

#include "symbols/binary.h"

#define CT_INLINED_MAX 8

/* A frame is a site (stream/site.h): a function's name, and the file and line reached in it. */
struct ct_place {
    uint32_t frames[CT_INLINED_MAX]; /* innermost first; only the program's own functions */
    uint32_t count;
    uint32_t outermost; /* the function that was not inlined, whosever it is */
};

/* Where there is no name, a frame is called after the binary and the address. */
struct ct_place ct_place_at(struct ct_binary *binary, uint64_t address);
