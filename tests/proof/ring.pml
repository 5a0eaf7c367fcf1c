/*
 * A model of the ring's protocol, in Promela, for the model checker spin; model_check.c runs it.
 * It follows include/cactus_trace/cursor.h, lib/record/producer.c, lib/record/slow_path.c and
 * lib/collect/decode.c, with a ring small enough for every state to be searched.
 *
 * Three processes take steps in every possible order: a thread that begins and ends spans for ever,
 * its signal handler, which records an instant between any two of the thread's steps, and the drain.
 * Memory is sequentially consistent here; ThreadSanitizer checks the real code's orderings.
 *
 * A d_step or an atomic block is one step. Temporaries are zeroed after use, so that states which
 * differ only in them count as one. Each FAULT_ macro puts in one mistake that spin must find.
 */
#define SIZE 12        /* words in the ring */
#define RESERVE 6      /* of them, kept for the ends of spans */
#define INLINE_WORDS 2 /* the longest record that the header's code writes */
#define DEPTH 2        /* the thread nests spans this deep */
#define NONE 255       /* as a position: there is no room */

/*
 * The values of the ring's words. A begin or an instant is two words, the second a TICK; an end is
 * one. So that the drain can check the nesting, BEGIN and END have the span's true depth added, and
 * GAP the number of open spans whose begins were dropped. The drain sets what it has read to EMPTY.
 * Caller words are left out, since each is reserved, published and read as part of its record.
 */
#define EMPTY 0
#define TICK 1
#define WRAP 2
#define INSTANT 3
#define BEGIN 10
#define END 20
#define GAP 30

#define DISTANCE(from, to) ((to + SIZE - from) % SIZE)
#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define HAS_GAP (losing || gap_begins > 0)

#ifdef FAULT_OVERRUN
#define FREE (SIZE - DISTANCE(seen_tail, next) + RESERVE)
#else
#define FREE (SIZE - 1 - DISTANCE(seen_tail, next))
#endif

byte ring[SIZE];
byte head, tail;

/* Thread-local in the library, so the thread and its handler share them. */
byte next;       /* where the next record goes */
byte limit;      /* the header's code may start a record below this */
byte gap_begins; /* open spans whose begins were dropped, and that no GAP has reported yet */
bool losing;     /* something was dropped since the last GAP */
bool busy;       /* a record is being written */

/* Only for the assertions. */
byte unaccounted; /* events attempted, less those read by the drain, less those dropped */
bool in_call;

/* Writes one word at `out`, which must not hold an unread one. */
inline put(word)
{
    d_step { assert(ring[out] == EMPTY); ring[out] = word; out++ }
}

/* Writes the record that `first` and `words` describe, and then publishes the head. */
inline put_record()
{
#ifdef FAULT_EARLY_HEAD
    head = out + words;
#endif
    put(first);
    if
    :: words == 2 -> put(TICK)
    :: else
    fi;
    d_step { assert(out < SIZE); next = out }
    d_step { head = out; out = 0 }
}

/* Sets `out` to room for `wanted` words in one piece that leaves `spare` free, or to NONE. */
inline find_room(wanted, spare)
{
    d_step {
        seen_tail = tail;
        skipped = (wanted < SIZE - next -> 0 : SIZE - next);
        out = (FREE < skipped + wanted + spare -> NONE : next);
        seen_tail = 0
    }
    if
    :: out != NONE && skipped ->
        put(WRAP);
#ifndef FAULT_STALE_LIMIT
        limit = 0;
#endif
        d_step { out = 0; skipped = 0 }
    :: atomic { else -> skipped = 0 }
    fi
}

#ifdef FAULT_NO_RESERVE
#define KEPT_FREE 0
#else
#define KEPT_FREE RESERVE
#endif

/* ct_producer_room(): finds room for the record, and writes any pending GAP ahead of it. */
inline producer_room()
{
    if
    :: atomic { next + words < limit && !HAS_GAP -> out = next }
    :: atomic { next + words >= limit && !HAS_GAP } -> find_room(words, (words == 1 -> 0 : KEPT_FREE))
    :: HAS_GAP ->
        find_room(words + 1, (words == 1 -> KEPT_FREE / 2 : KEPT_FREE));
        if
        :: out != NONE -> put(GAP + gap_begins); d_step { gap_begins = 0; losing = false }
        :: out == NONE && words == 1 -> find_room(1, 0)
        :: else
        fi
    fi
}

/* ct_producer_leave(): sets the limit anew. It is 0, and so disables the header's code, in a gap. */
inline producer_leave()
{
    d_step {
        seen_tail = tail;
        if
        :: HAS_GAP -> limit = 0
        :: !HAS_GAP && next >= limit ->
            out = MIN((FREE > KEPT_FREE -> FREE - KEPT_FREE : 0), SIZE - next - 1);
            limit = (out > INLINE_WORDS -> next + out - INLINE_WORDS : 0)
        :: else
        fi;
        seen_tail = 0;
        out = 0
    }
    busy = false
}

/* ct_record(): leaves out the end of a dropped span; otherwise writes the record, or drops it. */
inline slow_path()
{
    busy = true;
    if
    :: atomic { words == 1 && gap_begins > 0 -> gap_begins-- }
#ifdef FAULT_STRAY_END
    :: atomic { words == 1 && gap_begins > 0 -> gap_begins--; out = next } put_record()
#endif
    :: else ->
        producer_room();
        if
        :: out != NONE -> put_record()
        :: else ->
            d_step {
                assert(words != 1); /* a kept span's end always has room */
                gap_begins = gap_begins + (first != INSTANT);
                losing = true;
#ifndef FAULT_UNCOUNTED
                unaccounted--
#endif
            }
        fi
    fi;
    producer_leave()
}

/* The header's code. A handler that finds the thread busy drops its event and counts it. */
inline record()
{
    if
#ifndef FAULT_NO_BUSY_MARK
    :: atomic { busy -> unaccounted-- }
#endif
    :: else ->
#ifdef FAULT_LATE_BUSY_MARK
        out = next;
        busy = true;
#else
        busy = true;
        out = next;
#endif
        if
        :: out < limit -> put_record(); busy = false
        :: else -> d_step { out = 0; busy = false } slow_path()
        fi
    fi
}

active proctype thread()
{
    byte depth, first, words, out, skipped, seen_tail;

    do
    :: atomic {
            if
            :: depth < DEPTH -> depth++; first = BEGIN + depth; words = 2; unaccounted++
            :: depth > 0 -> first = END + depth; words = 1; depth--
            fi;
            in_call = true
        }
        record();
        d_step { in_call = false; first = 0; words = 0 }
    od
}

/*
 * One atomic step, since the thread cannot run during its own handler. That also keeps the drain
 * out, but the thread already runs the same code against every step of the drain.
 */
active proctype handler()
{
    byte first = INSTANT, words = 2, out, skipped, seen_tail;

    do
    :: atomic { unaccounted++; record() }
    od
}

/* Reads the head, and then the records up to it, one at a time. */
active proctype drain()
{
    byte at, seen_head, depth;

    do
    :: d_step { at == seen_head ->
            seen_head = head;
            assert(at != head || in_call || unaccounted == 0) /* every event is counted */
        }
    :: d_step { at != seen_head ->
            if
            :: ring[at] == WRAP -> ring[at] = EMPTY; at = 0
            :: ring[at] >= GAP -> depth = depth + ring[at] - GAP; ring[at] = EMPTY; at++
            :: ring[at] > END && ring[at] < GAP ->
                assert(ring[at] - END == depth); /* each end meets its own begin */
                depth--; ring[at] = EMPTY; at++
            :: else ->
                depth = depth + (ring[at] != INSTANT);
                assert(ring[at] == INSTANT || ring[at] - BEGIN == depth);
                assert(ring[at + 1] == TICK); /* the record is whole */
                unaccounted--; ring[at] = EMPTY; ring[at + 1] = EMPTY; at = at + 2
            fi
        }
        tail = at
    od
}
