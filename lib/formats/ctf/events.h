/*
 * The CTF events: their declarations for the metadata, and their bytes. The names and fields are
 * those of the LTTng provider where they can be, so that one script reads both.
 */
#pragma once

#include <endian.h>
#include <string.h>

#include "stream/event.h"

/* The declarations of every event's header and context. The context has LTTng's names. */
#define CT_CTF_EVENT_HEADER "uint16_t id; timestamp_t timestamp;"
#define CT_CTF_EVENT_CONTEXT "int32_t _vpid; int32_t _vtid; string _procname;"

/* Writes the declaration of every event, and returns the new end. */
char *ct_ctf_put_declarations(char *out);

struct ct_ctf_event {
    const struct ct_event *event;
    const struct ct_event *begin; /* of the span that the event begins or ends; else `event` */
    const struct ct_track *track, *thread;
    uint64_t time;
};

/*
 * Writes one record, or for a cut or a budget more, and returns the new end. They take at most
 * CT_CTF_EVENT_MAX together. A record is a CTF event with its size before it.
 */
uint8_t *ct_ctf_store_records(uint8_t *out, const struct ct_ctf_event *item);

struct ct_ctf_record {
    uint64_t time;
    const uint8_t *event; /* the next record follows it */
    size_t size;
};

static inline struct ct_ctf_record ct_ctf_record_at(const uint8_t *at)
{
    uint16_t size;
    uint64_t time;

    memcpy(&size, at, sizeof size);
    memcpy(&time, at + sizeof size + sizeof(uint16_t), sizeof time);
    return (struct ct_ctf_record){le64toh(time), at + sizeof size, size};
}
