// A signal ends an endless loop, whatever inner loops and calls it is made of.
// @full gcc-Os-be-stripped gcc-O3 zig-Os-be
// @compiled
#include "../test.h"
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static volatile int cells[100], step = 1;
static jmp_buf escape;

static void on_alarm(int signal) { longjmp(escape, signal); }

NOINLINE static void touch(int value) { cells[0] = value; }

NOINLINE static void around_a_count(void) {
    for (;;)
        for (int i = 0, by = step; i < 100; i++) cells[i] += by;
}

NOINLINE static void around_two_counts(void) {
    for (;;)
        for (int j = 0, by = step; j < 50; j++)
            for (int i = j; i < 100; i++) cells[i] += by;
}

NOINLINE static void around_a_rare_call(void) {
    for (;;)
        for (int i = 0, by = step; i < 100; i++)
            if ((cells[i] += by) == -7) touch(i);
}

int main(void) {
    static void (*const loops[])(void) = {around_a_count, around_two_counts, around_a_rare_call};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_NODEFER}, NULL);
    for (volatile unsigned i = 0; i < COUNT(loops); i++) {
        if (!setjmp(escape)) {
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200000}, NULL);
            loops[i]();
        }
        printf("left loop %u\n", i);
    }
}
