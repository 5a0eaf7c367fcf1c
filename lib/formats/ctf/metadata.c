#include "formats/ctf/metadata.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "base/time.h"
#include "formats/ctf/events.h"
#include "formats/ctf/streams.h"

static const char types[] =
    "/* CTF 1.8 */\n"
    "typealias integer { size = 8; align = 8; signed = false; } := uint8_t;\n"
    "typealias integer { size = 16; align = 8; signed = false; } := uint16_t;\n"
    "typealias integer { size = 32; align = 8; signed = false; } := uint32_t;\n"
    "typealias integer { size = 64; align = 8; signed = false; } := uint64_t;\n"
    "typealias integer { size = 32; align = 8; signed = true; } := int32_t;\n"
    "typealias integer { size = 64; align = 8; signed = true; } := int64_t;\n"
    "typealias integer { size = 64; align = 8; signed = false; base = 16; } := hex64_t;\n"
    "typealias floating_point { exp_dig = 11; mant_dig = 53; align = 8; } := double_t;\n"
    "trace {\n"
    "    major = 1; minor = 8; byte_order = le;\n"
    "    packet.header := struct { " CT_CTF_PACKET_HEADER " };\n"
    "};\n";

static const char layout[] =
    "typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; }\n"
    "    := timestamp_t;\n"
    "stream {\n"
    "    packet.context := struct { " CT_CTF_PACKET_CONTEXT " };\n"
    "    event.header := struct { " CT_CTF_EVENT_HEADER " };\n"
    "    event.context := struct { " CT_CTF_EVENT_CONTEXT " };\n"
    "};\n";

/* A byte that would need an escape becomes '_'. The event thread_name has the host's exact name. */
static char *put_environment(char *out, const char *host)
{
    out = CT_PUT_LITERAL(out, "env { tracer_name = \"cactus_trace\"; ");
    if (*host) {
        out = CT_PUT_LITERAL(out, "hostname = \"");
        for (; *host; host++)
            *out++ = (char)(*host < ' ' || *host > '~' || strchr("\"\\", *host) ? '_' : *host);
        out = CT_PUT_LITERAL(out, "\"; ");
    }
    return CT_PUT_LITERAL(out, "};\n");
}

/* LTTng's clock has the boot id as its UUID too. A trace read from another tool's JSON has none. */
static char *put_uuid(char *out, const uint8_t boot_id[16])
{
    if (memcmp(boot_id, (uint8_t[16]){0}, 16) == 0)
        return out;
    out = CT_PUT_LITERAL(out, "    uuid = \"");
    for (int i = 0; i < 16; i++)
        out += sprintf(out, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", boot_id[i]);
    return CT_PUT_LITERAL(out, "\";\n");
}

/*
 * Babeltrace takes LTTng's clock to count from 1970, and merges it only with a clock that is
 * `absolute`. The offset's seconds may be negative, but not its nanoseconds.
 */
static char *put_clock(char *out, const struct ct_process *process)
{
    const int64_t second = (int64_t)CT_SECOND, rest = process->wall_offset % second;

    out = CT_PUT_LITERAL(out, "clock {\n"
                              "    name = \"monotonic\"; description = \"Monotonic Clock\";\n");
    out = put_uuid(out, process->boot_id);
    return out + sprintf(out,
                         "    freq = 1000000000; absolute = true;\n"
                         "    offset_s = %" PRId64 "; offset = %" PRId64 ";\n"
                         "};\n",
                         process->wall_offset / second - (rest < 0),
                         rest < 0 ? rest + second : rest);
}

char *ct_ctf_put_metadata(char *out, const struct ct_process *process)
{
    out = put_environment(stpcpy(out, types), process->host);
    return ct_ctf_put_declarations(stpcpy(put_clock(out, process), layout));
}

uint64_t ct_ctf_time_limit(const struct ct_process *process)
{
    return (uint64_t)CT_MAX(INT64_MAX - 1 - CT_MAX(process->wall_offset, 0), 0);
}
