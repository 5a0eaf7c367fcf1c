#include "formats/tracy/options.h"

#include <string.h>

#include "base/parse.h"
#include "formats/tracy/protocol.h"

/* Takes the brackets off an IPv6 address, which must have them. */
static bool unwrap_address(struct ct_strview *address)
{
    if (address->length > 2 && address->text[0] == '[' && address->text[address->length - 1] == ']')
        *address = ct_strview_trim(address->text + 1, address->length - 2);
    else if (memchr(address->text, ':', address->length))
        return false;
    return address->length && !memchr(address->text, '[', address->length) &&
           !memchr(address->text, ']', address->length);
}

int ct_tracy_parse(struct ct_strview text, struct ct_tracy_options *options, struct ct_error *error)
{
    const char *colon = text.length ? memrchr(text.text, ':', text.length) : NULL;
    struct ct_strview address = {"", 0};
    struct ct_strview digits = text;
    uint64_t port = 0;

    if (colon) {
        address = ct_strview_trim(text.text, (size_t)(colon - text.text));
        digits = ct_strview_trim(colon + 1, (size_t)(text.text + text.length - colon - 1));
    }
    if ((text.length && (!ct_parse_count(digits, &port) || port == 0 || port > UINT16_MAX)) ||
        (colon && (!unwrap_address(&address) || address.length >= sizeof options->address)))
        return CT_FAIL(error, EINVAL,
                       "\"%.*s\" is not [ADDRESS:]PORT with a port from 1 to 65535, such as 8086, "
                       "0.0.0.0:8086 or [::1]:8086",
                       (int)CT_MIN(text.length, 300), text.text);
    memcpy(options->address, address.text, address.length);
    options->address[address.length] = '\0';
    options->port = (int)port;
    return 0;
}

int ct_tracy_parse_announce(struct ct_strview text, struct ct_tracy_options *options,
                            struct ct_error *error)
{
    uint32_t version = ct_tracy_release_version(text);
    bool on = false;

    if (!version && text.length && !ct_parse_switch(text, &on))
        return CT_FAIL(error, EINVAL,
                       "\"%.*s\" is not off, on or one of the Tracy releases " CT_TRACY_RELEASES,
                       (int)CT_MIN(text.length, 300), text.text);
    options->announce = on ? ct_tracy_newest_version() : version;
    return 0;
}
