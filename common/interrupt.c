#include "common/interrupt.h"

#include <signal.h>

#include "base/compiler.h"

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
static struct sigaction earlier[COUNT_OF(signals)];
static volatile sig_atomic_t pending;
static void (*volatile callback)(void);

static void handle(__attribute__((unused)) int signal)
{
    pending = true;
    if (callback != NULL)
        callback();
}

void interrupts_catch(void (*on_interrupt)(void))
{
    pending = false;
    callback = on_interrupt;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &earlier[i]);
        const bool ignored =
            signals[i] == SIGPIPE || (signals[i] == SIGHUP && earlier[i].sa_handler == SIG_IGN);

        sigaction(signals[i], &(struct sigaction){.sa_handler = ignored ? SIG_IGN : handle}, NULL);
    }
}

void interrupts_release(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &earlier[i], NULL);
}

bool interrupt_pending(void)
{
    return pending;
}
