// Coroutines that switch from deep inside calls, with live registers, and end through uc_link.
// musl has no ucontext functions.
// @configs gcc-O2 gcc-O2-be-stripped
// @full gcc-O0 gcc-O2-dynamic
#include "../test.h"
#include <ucontext.h>

enum { WORKERS = 3, STACK = 64 << 10 };
static ucontext_t scheduler, workers[WORKERS];
static int finished[WORKERS];

NOINLINE static double walk(int self, int depth, double weight) {
    if (depth == 0) {
        printf("worker %d yields %g\n", self, weight);
        swapcontext(&workers[self], &scheduler);
        return weight;
    }
    double left = walk(self, depth - 1, weight / 2);
    return left * depth + walk(self, depth - 1, weight + self);
}

static void work(int self, int a, int b, int c, int fifth, int sixth) {
    printf("worker %d returns %g\n", self, walk(self, self + 1, a + b + c + fifth * sixth));
    finished[self] = 1;
}

int main(void) {
    for (int i = 0; i < WORKERS; i++) {
        getcontext(&workers[i]);
        workers[i].uc_stack = (stack_t){.ss_sp = malloc(STACK), .ss_size = STACK};
        workers[i].uc_link = &scheduler;
        makecontext(&workers[i], (void (*)(void))work, 6, i, 1, 2, 3, 4, 5 + i);
    }
    for (int turn = 0; !finished[WORKERS - 1]; turn++)
        if (!finished[turn % WORKERS]) swapcontext(&scheduler, &workers[turn % WORKERS]);

    static int repeats;
    getcontext(&scheduler);
    if (++repeats < 50000) setcontext(&scheduler);
    printf("%d\n", repeats);
}
