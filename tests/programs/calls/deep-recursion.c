// Recursion that fits an 8 MB stack works, however small its frames.
// @compiled
#include "../test.h"

static volatile unsigned visits;

NOINLINE static unsigned descend(unsigned depth) {
    unsigned below = depth ? descend(depth - 1) : 0;
    return below + visits++;
}

static unsigned (*volatile again)(unsigned);

static unsigned descend_by_pointer(unsigned depth) {
    unsigned below = depth ? again(depth - 1) : 0;
    return below ^ visits++;
}

int main(void) {
    again = descend_by_pointer;
    printf("%u\n", descend(150000));
    printf("%u\n", again(150000));
}
