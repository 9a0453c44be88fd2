#include "back_off.h"

#include <float.h>

#include "base/compiler.h"

#define RUN_PAGES_MIN 4u
#define RUN_PAGES_MAX 256u
/* A run is longer by so much for each read, so that the page that tries the kernel again adds little. */
#define RUN_PAGES_PER_READ 2u
/* A pg_subtrans lookup may hit the server's cache or read a file, and only a clock can tell which it does. */
#define TIMED_PAGES 3u
/* A time fades by this much with each page, so that it is taken again in the end. */
#define FADING 0.998
/* Rough costs. */
#define STATUS_READ_NS 30
#define SERVER_LINE_NS 3

static void start_run(struct back_off *back_off)
{
    back_off->run_pages = (unsigned)min_u64(max_u64(2 * back_off->run_pages, RUN_PAGES_MIN), RUN_PAGES_MAX);
    back_off->pages_left = back_off->run_pages;
}

bool back_off_from_reads(struct back_off *back_off, unsigned lines, size_t reads)
{
    back_off->asking_ns = (double)reads * STATUS_READ_NS;
    if (back_off->asking_ns <= lines * SERVER_LINE_NS + STATUS_READ_NS ||
        back_off->asking_ns <= back_off->server_ns)
        return false;
    start_run(back_off);
    back_off->pages_left += reads * RUN_PAGES_PER_READ;
    back_off->timed_pages = TIMED_PAGES;
    back_off->server_ns = DBL_MAX;
    return true;
}

void back_off_consider(struct back_off *back_off, unsigned lines, size_t undecided, size_t reads)
{
    back_off->server_ns *= FADING;
    if (undecided * 2 > lines)
        start_run(back_off);
    else if (!back_off_from_reads(back_off, lines, reads))
        back_off->run_pages = 0;
}

void back_off_add_time(struct back_off *back_off, double ns)
{
    if (ns < back_off->server_ns)
        back_off->server_ns = ns;
    if (--back_off->timed_pages == 0 && back_off->server_ns > back_off->asking_ns)
        back_off->pages_left = 0;
}
