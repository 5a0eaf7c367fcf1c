/*
 * Follows one thread's edges, which are its "B" and "E" events, in the order of the file. That
 * shows whether they can simply be nested, and if not, whether the order says anything about equal
 * times.
 */
#pragma once

#include <stddef.h>

#include "stream/span_stack.h"

/* What an end and a begin are compared by. 0 for no name, and such an end matches any begin. */
uint64_t ct_json_name_hash(const char *name, size_t length);

struct ct_edge {
    int64_t time;
    uint64_t name; /* a ct_json_name_hash() */
};

/* A zeroed struct has had no edge. */
struct ct_edge_order {
    uint32_t count;
    bool needs_pairing; /* an edge is out of order, or an end may not be the innermost span's */

    /* The rest is private. */
    CT_SPAN_STACK(struct ct_edge); /* the open begins, until `needs_pairing` */
    int64_t time;
    uint64_t steps_back, open_count;
    bool had_end_first;
};

void ct_edge_order_add(struct ct_edge_order *order, struct ct_edge edge, bool is_begin);

/* Frees its memory. The results stay. */
void ct_edge_order_free(struct ct_edge_order *order);

/*
 * Whether edges of equal time are likely to be in their true order. That holds if nearly all edges
 * are in time order, and if spans are written whole, one after another. A shuffle is neither.
 */
bool ct_edge_order_holds_at_ties(const struct ct_edge_order *order);
