#include "common/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.1
#define ERASE_LINE "\r\033[K"

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct progress progress_start(uint64_t total)
{
    return (struct progress){.total = total, .shown = isatty(STDERR_FILENO), .started = seconds_now()};
}

void progress_draw(struct progress *progress, const char *format, ...)
{
    if (!progress->shown || seconds_now() - progress->drawn < REDRAW_SECONDS)
        return;
    const double share = (double)progress->done / (double)max_u64(progress->total, progress->done + 1);
    struct winsize window = {0};
    va_list arguments;
    char line[200];
    int used = snprintf(line, sizeof line, "%3u%%  ", (unsigned)(share * 100));

    progress->drawn = seconds_now();
    if (share > 0) {
        const uint64_t left = (uint64_t)((progress->drawn - progress->started) * (1 - share) / share) + 1;

        used += snprintf(line + used, sizeof line - used, "%u:%02u left  ", (unsigned)(left / 60),
                         (unsigned)(left % 60));
    }
    va_start(arguments, format);
    vsnprintf(line + used, sizeof line - used, format, arguments);
    va_end(arguments);
    /* A line that wrapped could not be erased. */
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, ERASE_LINE "%.*s", window.ws_col > 0 ? window.ws_col - 1 : 79, line);
}

void progress_erase(const struct progress *progress)
{
    if (progress->shown)
        fputs(ERASE_LINE, stderr);
}
