/*
 * libFuzzer's target for the .ctrace reader: whatever the input, its events must keep the rules of
 * event.h. Each input is read twice: as it is, and with correct checksums, since few mutations
 * would get past those otherwise.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "formats/ctrace/block.h"
#include "stream/site.h"
#include "support/streams/checker.h"
#include "support/streams/feed.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(const char *broken)
{
    if (broken) {
        fprintf(stderr, "%s\n", broken);
        abort();
    }
}

static void check(struct ct_stream_checker *rules, const struct ct_ctrace_item *item)
{
    static char text[CT_TEXT_MAX];

    if (item->kind == CT_CTRACE_START)
        require(ct_stream_check_start(rules, item->window));
    if (item->kind == CT_CTRACE_STOP)
        require(ct_stream_check_stop(rules, item->time));
    for (size_t i = 0; item->kind == CT_CTRACE_EVENTS && i < item->count; i++) {
        require(ct_stream_check_event(rules, &item->events[i]));
        ct_store_bytes((uint8_t *)text, item->events[i].value.text, item->events[i].length);
    }
}

static void read_all(const uint8_t *data, size_t size, size_t step)
{
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    struct ct_stream_checker rules = {0};
    struct ct_ctrace_item item;
    struct ct_error error;
    size_t fed = 0;

    while (ct_ctrace_next(reader, &item, &error) == 0 && item.kind != CT_CTRACE_END) {
        if (item.kind != CT_CTRACE_NEED_INPUT)
            check(&rules, &item);
        else
            fed += ct_feed(reader, data + fed, CT_MIN(step, size - fed));
    }
    require(rules.in_window ? "a window has no stop" : NULL);
    ct_ctrace_reader_free(reader);
    ct_sites_reset();
    require(ct_heap_in_use() ? "memory is left over" : NULL);
}

/* Rewrites each header, taking its block to extend to the next magic number. */
static void repair_checksums(uint8_t *at, const uint8_t *end)
{
    while (end - at >= CT_BLOCK_HEADER_SIZE) {
        uint8_t *payload = at + CT_BLOCK_HEADER_SIZE;
        uint8_t *next = memmem(payload, end - payload, CT_CTRACE_MAGIC, CT_CTRACE_MAGIC_SIZE);
        size_t size = (size_t)((next ? next : end) - payload);

        ct_block_header_write(at, at[8], at[10], size);
        at = payload + size;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *repaired = malloc(size + 1);

    read_all(data, size, size % 2 ? 61 : SIZE_MAX);
    ct_store_bytes(repaired, data, size);
    repair_checksums(repaired, repaired + size);
    read_all(repaired, size, SIZE_MAX);
    free(repaired);
    return 0;
}
