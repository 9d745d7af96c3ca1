// try, five nested calls, throw.
#include "harness.h"

static volatile uint32_t total;

__attribute__((noinline)) static void descend(int frames) {
    total = total + frames;
    if (frames == 1 && total) throw frames;
    if (frames > 1) descend(frames - 1);
    total = 0;
}

static void setup(void) {}

static uint32_t run_round(void) {
    total = 0;
    for (int i = 0; i < 20000; i++) {
        try {
            descend(5);
        } catch (int thrown) {
            total = total + thrown;
        }
    }
    return total;
}
