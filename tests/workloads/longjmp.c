/* setjmp, five nested calls, longjmp. */
#include "harness.h"
#include <setjmp.h>

static jmp_buf target;
static volatile uint32_t total;

__attribute__((noinline)) static void descend(int frames) {
    total += frames;
    if (frames == 1 && total) longjmp(target, 1);
    if (frames > 1) descend(frames - 1);
    total = 0;
}

__attribute__((noinline)) static void attempt(void) {
    if (setjmp(target) == 0) descend(5);
}

static void setup(void) {}

static uint32_t run_round(void) {
    total = 0;
    for (int i = 0; i < 20000; i++) attempt();
    return total;
}
