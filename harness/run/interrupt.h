/* Signals during a run. */
#pragma once

/* From here, SIGINT, SIGTERM and SIGHUP only set run_interrupted(), and SIGPIPE is ignored. */
void interrupts_catch(void);

/* Gives those signals back their earlier meanings. */
void interrupts_release(void);
