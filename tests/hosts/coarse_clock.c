/* Preloaded, this makes the monotonic clock move in steps of $TICK_NS. */
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static int (*real)(clockid_t, struct timespec *);
    static long tick_ns;

    if (real == NULL) {
        const char *text = getenv("TICK_NS");

        tick_ns = text != NULL ? strtol(text, NULL, 10) : 1;
        *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    }
    const int status = real(clock, now);

    if (clock == CLOCK_MONOTONIC)
        now->tv_nsec -= now->tv_nsec % tick_ns;
    return status;
}
