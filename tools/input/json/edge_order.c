#include "input/json/edge_order.h"

#include "base/compiler.h"
#include "base/hash_table.h"
#include "stream/site.h"

#define NAME_BYTES_COMPARED (CT_SITE_TEXT_MAX - 4) /* a site keeps at least this many */
#define NEARLY_IN_ORDER 8                          /* fewer than one edge in this many steps back */

uint64_t ct_json_name_hash(const char *name, size_t length)
{
    return length ? ct_hash_bytes(0, name, CT_MIN(length, NAME_BYTES_COMPARED)) | 1 : 0;
}

static bool is_plain_end(const struct ct_edge_order *order, struct ct_edge end)
{
    const struct ct_edge *innermost = CT_SPAN_TOP(*order);

    if (!innermost || !end.name)
        return true;
    /* It could also be the end of a span of the same name, which touches the innermost. */
    if (innermost->time == end.time && order->depth > 1 && innermost[-1].name == end.name)
        return false;
    return innermost->name == end.name;
}

static void nest(struct ct_edge_order *order, struct ct_edge edge, bool is_begin)
{
    if (!is_begin) {
        order->needs_pairing = !is_plain_end(order, edge);
        order->depth -= order->depth > 0;
        return;
    }

    struct ct_edge *open = CT_SPAN_PUSH(*order);

    if (open)
        *open = edge;
    order->needs_pairing = !open;
}

void ct_edge_order_add(struct ct_edge_order *order, struct ct_edge edge, bool is_begin)
{
    order->steps_back += order->count++ && edge.time < order->time;
    order->time = edge.time;
    order->had_end_first |= !is_begin && order->open_count == 0;
    order->open_count += is_begin ? 1 : -(uint64_t)(order->open_count > 0);
    order->needs_pairing |= order->steps_back > 0;
    if (!order->needs_pairing)
        nest(order, edge, is_begin);
}

void ct_edge_order_free(struct ct_edge_order *order)
{
    CT_SPAN_STACK_FREE(*order);
    order->open = NULL;
    order->depth = order->capacity = 0;
}

bool ct_edge_order_holds_at_ties(const struct ct_edge_order *order)
{
    return !order->had_end_first || order->steps_back * NEARLY_IN_ORDER < order->count;
}
