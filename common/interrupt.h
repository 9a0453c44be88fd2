/* Lets a long command clean up, or save its work, when the user stops it. */
#pragma once

#include <stdbool.h>

/*
 * From here on, SIGINT, SIGTERM and SIGHUP set interrupt_pending() and make blocking calls fail with EINTR.
 * SIGPIPE is ignored, and so is SIGHUP under nohup. on_interrupt may be NULL; it runs in the signal handler.
 */
void interrupts_catch(void (*on_interrupt)(void));

/* Gives those signals back their earlier meanings. */
void interrupts_release(void);

bool interrupt_pending(void);
