/*
 * What a stream has declared and left open so far. With it, a stream can be cut at any event into
 * two windows that are each complete. A zeroed struct is an empty scene.
 */
#ifndef CT_STREAM_STREAM_STATE_H
#define CT_STREAM_STREAM_STATE_H

#include "stream/batch.h"

struct ct_scene_track {
    struct ct_event *open; /* the begins of its open spans, outermost first; their text is owned */
    size_t depth;
    size_t capacity;
    uint64_t time; /* of its last event */
    bool live;
    struct ct_track info;
};

struct ct_scene {
    struct ct_scene_track *tracks; /* by number; they move when a track is declared */
    size_t count;
};

/* Each is false if memory is short, or if an event breaks the stream's rules; it is left out. */
bool ct_scene_apply(struct ct_scene *scene, const struct ct_event *event);
bool ct_scene_follow(struct ct_scene *scene, const struct ct_event *events, size_t count);

/* Completes a window: a cut end for every open span. The scene itself stays as it is. */
void ct_scene_cut(const struct ct_scene *scene, uint64_t time, struct ct_batch *out);

/*
 * Opens the next: every live track, and a cut begin for every open span. Each is at `time`, which
 * is the new window's, or at its track's last event if that is later.
 */
void ct_scene_resume(const struct ct_scene *scene, uint64_t time, struct ct_batch *out);

/* Makes `copy` like `scene`. False if memory is short. */
bool ct_scene_copy(struct ct_scene *copy, const struct ct_scene *scene);

void ct_scene_clear(struct ct_scene *scene); /* keeps the memory */
void ct_scene_free(struct ct_scene *scene);

/* The live track of that number, or NULL. */
static inline struct ct_scene_track *ct_scene_track(const struct ct_scene *scene, uint32_t number)
{
    return number < scene->count && scene->tracks[number].live ? &scene->tracks[number] : NULL;
}

#endif
