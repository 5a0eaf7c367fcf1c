#include "chunk/dictionary_reader.h"

#include "base/alloc.h"
#include "stream/site.h"

#define APPEND(list, item)                                                                         \
    (CT_RESERVE((list).items, (list).capacity, (list).count + 1) &&                                \
     ((list).items[(list).count++] = (item), true))

/* Copies a string into a field of `size` bytes, cut to fit and with a NUL. */
static void read_name(struct ct_byte_reader *in, char *field, size_t size)
{
    struct ct_byte_reader name = ct_read_string(in);
    size_t length = strnlen((const char *)name.at, CT_MIN(ct_bytes_left(&name), size - 1));

    memcpy(field, name.at, length);
    field[length] = '\0';
}

static uint64_t read_time(struct ct_byte_reader *in)
{
    uint64_t time = ct_read_uint(in);

    return CT_MIN(time, CT_TIME_MAX);
}

static uint32_t read_site_index(const struct ct_dictionary *dictionary, struct ct_byte_reader *in)
{
    uint32_t index = ct_read_below(in, dictionary->sites.count + 1);

    return index ? dictionary->sites.items[index - 1] : CT_NO_SITE;
}

static void read_process_index(const struct ct_dictionary *dictionary, struct ct_byte_reader *in,
                               struct ct_process *process)
{
    uint32_t index = ct_read_below(in, dictionary->processes.count);

    if (!in->bad)
        *process = dictionary->processes.items[index];
}

static bool read_process(struct ct_dictionary *dictionary, struct ct_byte_reader *in)
{
    struct ct_process process = {.key = ct_read_u64(in)};
    struct ct_byte_reader boot_id = ct_read_bytes(in, sizeof process.boot_id);

    memcpy(process.boot_id, boot_id.at, ct_bytes_left(&boot_id));
    process.wall_offset = ct_read_int(in);
    process.pid = (int32_t)ct_read_int(in);
    read_name(in, process.name, sizeof process.name);
    read_name(in, process.host, sizeof process.host);
    return APPEND(dictionary->processes, process);
}

static bool read_track(struct ct_dictionary *dictionary, struct ct_byte_reader *in)
{
    struct ct_track track = {0};

    read_process_index(dictionary, in, &track.process);

    uint64_t kind = ct_read_uint(in);

    track.kind = kind < CT_TRACK_KIND_COUNT ? (uint32_t)kind : CT_FIBER_LANE;
    track.tid = (int32_t)ct_read_int(in);
    read_name(in, track.name, sizeof track.name);
    return APPEND(dictionary->tracks, track);
}

static bool read_site(struct ct_dictionary *dictionary, struct ct_byte_reader *in)
{
    char text[4][CT_SITE_TEXT_MAX + 1];
    struct ct_site site = {text[0], text[1], text[2], text[3], (uint32_t)ct_read_uint(in), 0};

    for (size_t i = 0; i < CT_COUNT(text); i++)
        read_name(in, text[i], sizeof text[i]);
    return !in->bad && APPEND(dictionary->sites, ct_site_intern(&site));
}

static bool read_shape(struct ct_dictionary *dictionary, struct ct_byte_reader *in)
{
    uint64_t kind = ct_read_uint(in);
    uint64_t flags = ct_read_uint(in);
    struct ct_shape shape = {.kind = ct_kind_is_known(kind) ? (uint8_t)kind : CT_NO_KIND};

    shape.flags = ct_valid_flags(shape.kind, flags);
    shape.form = (uint8_t)ct_read_below(in, CT_VALUE_TYPE_COUNT);
    shape.site = read_site_index(dictionary, in);

    enum ct_value_type expected = ct_value_type(shape.kind, shape.flags);

    shape.has_value = expected != CT_VALUE_NONE;
    return (!shape.has_value || shape.form == expected) && APPEND(dictionary->shapes, shape);
}

static bool read_saved_track(struct ct_dictionary *dictionary, struct ct_byte_reader *in)
{
    struct ct_saved_track saved = {.first_span = (uint32_t)dictionary->spans.count};

    saved.number = ct_read_below(in, CT_TRACK_MAX);
    saved.info = ct_read_below(in, dictionary->tracks.count);
    saved.time = read_time(in);
    saved.depth = ct_read_below(in, CT_DEPTH_MAX + 1);
    return APPEND(dictionary->saved_tracks, saved);
}

static bool read_open_span(struct ct_dictionary *dictionary, struct ct_byte_reader *in)
{
    struct ct_event begin = {.kind = CT_BEGIN, .site = read_site_index(dictionary, in)};

    if (dictionary->saved_tracks.count == 0)
        return false;
    begin.flags = ct_valid_flags(CT_BEGIN, ct_read_uint(in));
    if (begin.flags & CT_TEXT)
        ct_read_event_text(in, &begin);
    else if (begin.flags & (CT_BUDGET | CT_ID))
        begin.value.id = ct_read_uint(in);
    dictionary->saved_tracks.items[dictionary->saved_tracks.count - 1].span_count++;
    return APPEND(dictionary->spans, begin);
}

void ct_read_window_fields(struct ct_byte_reader *in, struct ct_block_position *position)
{
    position->window.time = read_time(in);
    position->number = ct_read_uint(in);
    position->events_before = ct_read_uint(in);

    const uint64_t flags = ct_read_uint(in);

    position->last = flags & CT_BLOCK_IS_LAST;
    position->is_cut_short = flags & CT_BLOCK_IS_CUT_SHORT;
    position->stop_time = read_time(in);
}

static bool read_window(struct ct_dictionary *dictionary, struct ct_byte_reader *in)
{
    read_process_index(dictionary, in, &dictionary->process);
    ct_read_window_fields(in, &dictionary->position);
    dictionary->start_time = dictionary->position.window.time;
    dictionary->is_version_1 = true;
    return true;
}

static bool read_origin(struct ct_dictionary *dictionary, struct ct_byte_reader *in)
{
    read_process_index(dictionary, in, &dictionary->process);
    dictionary->start_time = ct_read_uint(in);
    return true;
}

bool ct_dictionary_read(struct ct_dictionary *dictionary, struct ct_byte_reader column)
{
    static bool (*const readers[])(struct ct_dictionary *, struct ct_byte_reader *) = {
        [CT_DEFINE_PROCESS] = read_process,   [CT_DEFINE_TRACK] = read_track,
        [CT_DEFINE_SITE] = read_site,         [CT_DEFINE_SHAPE] = read_shape,
        [CT_DEFINE_STATE] = read_saved_track, [CT_DEFINE_OPEN_SPAN] = read_open_span,
        [CT_DEFINE_WINDOW] = read_window,     [CT_DEFINE_ORIGIN] = read_origin,
    };
    bool has_origin = false;

    dictionary->is_version_1 = false;
    dictionary->processes.count = dictionary->tracks.count = dictionary->sites.count = 0;
    dictionary->shapes.count = dictionary->saved_tracks.count = dictionary->spans.count = 0;
    for (size_t count = 0; ct_bytes_left(&column); count++) {
        uint64_t type = ct_read_uint(&column);
        struct ct_byte_reader body = ct_read_string(&column);

        if (column.bad || count == CT_DEFINITIONS_MAX)
            return false;
        /* A record of an unknown type is from a later release, and is skipped. */
        if (type < CT_COUNT(readers) && readers[type] &&
            (!readers[type](dictionary, &body) || body.bad))
            return false;
        has_origin |= type == CT_DEFINE_ORIGIN || type == CT_DEFINE_WINDOW;
    }
    return has_origin;
}

void ct_dictionary_free(struct ct_dictionary *dictionary)
{
    ct_free(dictionary->processes.items);
    ct_free(dictionary->tracks.items);
    ct_free(dictionary->sites.items);
    ct_free(dictionary->shapes.items);
    ct_free(dictionary->saved_tracks.items);
    ct_free(dictionary->spans.items);
}
