#include "formats/ctrace/dictionary_reader.h"

#include "base/alloc.h"
#include "stream/site.h"

#define APPEND(list, item)                                                                         \
    (CT_RESERVE((list).items, (list).capacity, (list).count + 1) &&                                \
     ((list).items[(list).count++] = (item), true))

/* Into a field, cut to fit, with a NUL. */
static void take_name(struct ct_byte_reader *in, char *field, size_t size)
{
    struct ct_byte_reader name = ct_take_string(in);
    size_t length = strnlen((const char *)name.at, CT_MIN(ct_bytes_left(&name), size - 1));

    memcpy(field, name.at, length);
    field[length] = '\0';
}

static uint64_t take_time(struct ct_byte_reader *in)
{
    uint64_t time = ct_take_uint(in);

    return CT_MIN(time, CT_TIME_MAX);
}

static uint32_t take_site(const struct ct_dictionary *all, struct ct_byte_reader *in)
{
    uint32_t index = ct_take_below(in, all->sites.count + 1);

    return index ? all->sites.items[index - 1] : CT_NO_SITE;
}

static void take_process(const struct ct_dictionary *all, struct ct_byte_reader *in,
                         struct ct_process *process)
{
    uint32_t index = ct_take_below(in, all->processes.count);

    if (!in->bad)
        *process = all->processes.items[index];
}

static bool read_process(struct ct_dictionary *all, struct ct_byte_reader *in)
{
    struct ct_process process = {.key = ct_take_u64(in)};
    struct ct_byte_reader boot_id = ct_take_bytes(in, sizeof process.boot_id);

    memcpy(process.boot_id, boot_id.at, ct_bytes_left(&boot_id));
    process.wall_offset = ct_take_int(in);
    process.pid = (int32_t)ct_take_int(in);
    take_name(in, process.name, sizeof process.name);
    take_name(in, process.host, sizeof process.host);
    return APPEND(all->processes, process);
}

static bool read_track(struct ct_dictionary *all, struct ct_byte_reader *in)
{
    struct ct_track track = {0};

    take_process(all, in, &track.process);

    uint64_t kind = ct_take_uint(in);

    track.kind = kind < CT_TRACK_KIND_COUNT ? (uint32_t)kind : CT_FIBER_LANE;
    track.tid = (int32_t)ct_take_int(in);
    take_name(in, track.name, sizeof track.name);
    return APPEND(all->tracks, track);
}

static bool read_site(struct ct_dictionary *all, struct ct_byte_reader *in)
{
    char text[4][CT_SITE_TEXT_MAX + 1];
    struct ct_site site = {text[0], text[1], text[2], text[3], (uint32_t)ct_take_uint(in), 0};

    for (size_t i = 0; i < CT_COUNT(text); i++)
        take_name(in, text[i], sizeof text[i]);
    return !in->bad && APPEND(all->sites, ct_site_intern(&site));
}

static bool read_shape(struct ct_dictionary *all, struct ct_byte_reader *in)
{
    uint64_t kind = ct_take_uint(in);
    uint64_t flags = ct_take_uint(in);
    struct ct_shape shape = {.kind = ct_kind_is_known(kind) ? (uint8_t)kind : CT_NO_KIND};

    shape.flags = ct_valid_flags(shape.kind, flags);
    shape.form = (uint8_t)ct_take_below(in, CT_VALUE_TYPE_COUNT);
    shape.site = take_site(all, in);

    enum ct_value_type expected = ct_value_type(shape.kind, shape.flags);

    shape.has_value = expected != CT_VALUE_NONE;
    return (!shape.has_value || shape.form == expected) && APPEND(all->shapes, shape);
}

static bool read_state(struct ct_dictionary *all, struct ct_byte_reader *in)
{
    struct ct_saved_track state = {.first_span = (uint32_t)all->spans.count};

    state.number = ct_take_below(in, CT_TRACK_MAX);
    state.info = ct_take_below(in, all->tracks.count);
    state.time = take_time(in);
    state.depth = ct_take_below(in, CT_DEPTH_MAX + 1);
    return APPEND(all->states, state);
}

static bool read_open_span(struct ct_dictionary *all, struct ct_byte_reader *in)
{
    struct ct_event begin = {.kind = CT_BEGIN, .site = take_site(all, in)};

    if (all->states.count == 0)
        return false;
    begin.flags = ct_valid_flags(CT_BEGIN, ct_take_uint(in));
    if (begin.flags & CT_TEXT)
        ct_take_text(in, &begin);
    else if (begin.flags & (CT_BUDGET | CT_ID))
        begin.value.id = ct_take_uint(in);
    all->states.items[all->states.count - 1].span_count++;
    return APPEND(all->spans, begin);
}

static bool read_window(struct ct_dictionary *all, struct ct_byte_reader *in)
{
    struct ct_block_place *place = &all->place;

    take_process(all, in, &place->window.process);
    place->window.time = take_time(in);
    place->number = ct_take_uint(in);
    place->events_before = ct_take_uint(in);
    place->last = ct_take_uint(in) & 1;
    place->stop_time = take_time(in);
    return true;
}

bool ct_dictionary_read(struct ct_dictionary *all, struct ct_byte_reader column)
{
    static bool (*const readers[])(struct ct_dictionary *, struct ct_byte_reader *) = {
        [CT_DEFINE_PROCESS] = read_process, [CT_DEFINE_TRACK] = read_track,
        [CT_DEFINE_SITE] = read_site,       [CT_DEFINE_SHAPE] = read_shape,
        [CT_DEFINE_STATE] = read_state,     [CT_DEFINE_OPEN_SPAN] = read_open_span,
        [CT_DEFINE_WINDOW] = read_window,
    };
    bool placed = false;

    all->processes.count = all->tracks.count = all->sites.count = 0;
    all->shapes.count = all->states.count = all->spans.count = 0;
    for (size_t count = 0; ct_bytes_left(&column); count++) {
        uint64_t type = ct_take_uint(&column);
        struct ct_byte_reader body = ct_take_string(&column);

        if (column.bad || count == CT_DEFINITIONS_MAX)
            return false;
        if (type < CT_COUNT(readers) && readers[type] && (!readers[type](all, &body) || body.bad))
            return false;
        placed |= type == CT_DEFINE_WINDOW;
    }
    return placed;
}

void ct_dictionary_free(struct ct_dictionary *all)
{
    ct_free(all->processes.items);
    ct_free(all->tracks.items);
    ct_free(all->sites.items);
    ct_free(all->shapes.items);
    ct_free(all->states.items);
    ct_free(all->spans.items);
}
