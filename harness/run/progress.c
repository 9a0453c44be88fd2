#include "run/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/compiler.h"
#include "measure/clock.h"

#define SECOND UINT64_C(1000000000)
#define REDRAW_NS (SECOND / 10)
#define ERASE_LINE "\r\033[K"

struct progress progress_start(uint64_t rows_total)
{
    return (struct progress){
        .shown = isatty(STDERR_FILENO), .start_ns = clock_now_ns(), .rows_total = rows_total};
}

void progress_draw(struct progress *progress, const struct case_info *info)
{
    const uint64_t now = clock_now_ns();
    struct winsize window = {0};
    char left[32] = "", line[200];

    if (!progress->shown || now - progress->drawn_ns < REDRAW_NS)
        return;
    progress->drawn_ns = now;
    const double done =
        (double)progress->rows_done / (double)max_u64(progress->rows_total, progress->rows_done + 1);

    if (done > 0) {
        const unsigned seconds =
            (unsigned)((double)(now - progress->start_ns) / SECOND * (1 - done) / done) + 1;

        snprintf(left, sizeof left, "%u:%02u left  ", seconds / 60, seconds % 60);
    }
    snprintf(line, sizeof line, "%3u%%  %s%s/%s", (unsigned)(done * 100), left, info->suite, info->name);
    /* A line that wrapped could not be erased. */
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, ERASE_LINE "%.*s", window.ws_col > 0 ? window.ws_col - 1 : 79, line);
}

void progress_erase(const struct progress *progress)
{
    if (progress->shown)
        fputs(ERASE_LINE, stderr);
}
