/*
 * The ring protocol of inline.h, producer.c, record.c and decode.c, for spin: a thread that begins
 * and ends spans for ever, its signal handler, which may come between any two steps, and the drain.
 * Memory is sequentially consistent here; the orderings are ThreadSanitizer's to check.
 *
 * Each FAULT_ macro puts in one mistake.
 */
#define SIZE 12
#define RESERVE 6
#define INLINE_WORDS 2
#define DEPTH 2
#define NONE 255

/* A begin or an end carries its true depth, and a gap its begins. The drain clears what it read. */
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

/* The thread's own, which its handler shares. */
byte next, limit, gap_begins;
bool busy, losing;

/* For the checks alone. */
byte owed; /* attempted, less recorded, less dropped */
bool in_call;

inline put(word)
{
    d_step { assert(ring[out] == EMPTY); ring[out] = word; out++ }
}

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
#define HELD 0
#else
#define HELD RESERVE
#endif

inline producer_room()
{
    if
    :: atomic { next + words < limit && !HAS_GAP -> out = next }
    :: atomic { next + words >= limit && !HAS_GAP } -> find_room(words, (words == 1 -> 0 : HELD))
    :: HAS_GAP ->
        find_room(words + 1, (words == 1 -> HELD / 2 : HELD));
        if
        :: out != NONE -> put(GAP + gap_begins); d_step { gap_begins = 0; losing = false }
        :: out == NONE && words == 1 -> find_room(1, 0)
        :: else
        fi
    fi
}

inline producer_leave()
{
    d_step {
        seen_tail = tail;
        if
        :: HAS_GAP -> limit = 0
        :: !HAS_GAP && next >= limit ->
            out = MIN((FREE > HELD -> FREE - HELD : 0), SIZE - next - 1);
            limit = (out > INLINE_WORDS -> next + out - INLINE_WORDS : 0)
        :: else
        fi;
        seen_tail = 0;
        out = 0
    }
    busy = false
}

inline slow()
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
                owed--
#endif
            }
        fi
    fi;
    producer_leave()
}

inline record()
{
    if
#ifndef FAULT_NO_BUSY_MARK
    :: atomic { busy -> owed-- }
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
        :: else -> d_step { out = 0; busy = false } slow()
        fi
    fi
}

active proctype thread()
{
    byte depth, first, words, out, skipped, seen_tail;

    do
    :: atomic {
            if
            :: depth < DEPTH -> depth++; first = BEGIN + depth; words = 2; owed++
            :: depth > 0 -> first = END + depth; words = 1; depth--
            fi;
            in_call = true
        }
        record();
        d_step { in_call = false; first = 0; words = 0 }
    od
}

/* In one step: the thread runs the same code against every move of the drain. */
active proctype handler()
{
    byte first = INSTANT, words = 2, out, skipped, seen_tail;

    do
    :: atomic { owed++; record() }
    od
}

active proctype drain()
{
    byte at, seen_head, depth;

    do
    :: d_step { at == seen_head ->
            seen_head = head;
            assert(at != head || in_call || owed == 0)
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
                owed--; ring[at] = EMPTY; ring[at + 1] = EMPTY; at = at + 2
            fi
        }
        tail = at
    od
}
