#include "run/interrupt.h"

#include <signal.h>

#include "run/run.h"

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
static struct sigaction earlier[COUNT_OF(signals)];
static volatile sig_atomic_t interrupted;

static void note(__attribute__((unused)) int signal)
{
    interrupted = true;
}

void interrupts_catch(void)
{
    interrupted = false;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &earlier[i]);
        const bool under_nohup = signals[i] == SIGHUP && earlier[i].sa_handler == SIG_IGN;
        const struct sigaction action = {.sa_handler = under_nohup || signals[i] == SIGPIPE ? SIG_IGN : note};

        sigaction(signals[i], &action, NULL);
    }
}

void interrupts_release(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &earlier[i], NULL);
}

bool run_interrupted(void)
{
    return interrupted;
}
