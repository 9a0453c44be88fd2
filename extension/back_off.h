/*
 * After a page on which the kernel did not pay, the server gets a run of pages. This bears only on speed:
 * either gives the same answer.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* One scan's. It starts as zero. */
struct back_off {
    size_t pages_left;    /* in this run */
    unsigned run_pages;   /* doubles with each run; 0 if the kernel has paid since the last */
    unsigned timed_pages; /* how many more of the server's pages to time */
    double asking_ns;     /* what the kernel would spend on each page in reading clog */
    double server_ns;     /* the least that the server took for a timed page */
};

/*
 * Under an overflowed snapshot, the kernel asks for each page whether the open transactions have committed.
 * If so many reads may cost more than the server's test, this starts a run and returns true.
 */
bool back_off_from_reads(struct back_off *back_off, unsigned lines, size_t reads);

/* Starts a run if the kernel's last page calls for one. `reads` is as above, or 0. */
void back_off_consider(struct back_off *back_off, unsigned lines, size_t undecided, size_t reads);

/* Takes the time of one of timed_pages, and ends the run if the server proves the slower. */
void back_off_add_time(struct back_off *back_off, double ns);
