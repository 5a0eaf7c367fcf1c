/* Knows only the names of Tracy's C API; tests/tracy_markup has the results. */
#include <tracy/TracyC.h>

static void end_elsewhere(__attribute__((unused)) TracyCZoneCtx zone)
{
    TracyCZoneEnd(zone)
}

static void zones(__attribute__((unused)) const char *name)
{
    TracyCZone(outer, 1);
    TracyCZoneText(outer, "abcdef", 3);
    TracyCZoneValue(outer, 42);
    TracyCZoneColor(outer, 0xFF0000);

    TracyCZoneNC(inactive, "inactive", 0xFF0000, 0);
    TracyCZoneTextF(inactive, "for no zone %d", 1);
    TracyCZoneEnd(inactive);

    TracyCZoneN(renamed, "renamed", 1);
    TracyCZoneName(renamed, name, 4);
    TracyCMessageL("message");
#ifdef TRACY_ENABLE
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_alloc(
        ___tracy_alloc_srcloc_name(1, "a.lua", 5, "f", 1, "script.lua", 6, 0), 1));
    end_elsewhere(renamed);
#else
    end_elsewhere(NULL);
#endif
    TracyCZoneEnd(outer);
}

static void plots_and_frames(__attribute__((unused)) const char *name)
{
    TracyCPlot("real", 0.25);
    TracyCPlotF("float", 0.5F);
    TracyCPlotI(name, -3);
    TracyCPlotConfig(name, TracyPlotFormatMemory, 1, 1, 0);
    TracyCFrameMark;
    TracyCFrameMarkStart(name);
    TracyCFrameMarkEnd(name);
    TracyCAlloc(name, 1);
}

static void lock(void)
{
    __attribute__((unused)) TracyCLockCtx queue;

    TracyCLockAnnounce(queue);
    for (int i = 0; i < 2; i++) {
        TracyCLockBeforeLock(queue);
        TracyCLockAfterLock(queue);
        TracyCLockMark(queue);
        TracyCLockAfterTryLock(queue, 0);
        TracyCLockAfterUnlock(queue);
    }
    TracyCLockTerminate(queue);
}

int main(void)
{
    TracyCSetThreadName("main");
    zones("left wheel");
    plots_and_frames("left wheel");
    lock();
    return 0;
}
