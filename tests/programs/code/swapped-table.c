// A dispatch table's address sits in a stack slot, and a callee swaps it for another.
// @configs gcc-O2 zig-O2-stripped
#include "../test.h"

NOINLINE static void swap(const void *const **table, const void *const *other) { *table = HIDE(other); }

NOINLINE static int run(int op, int swaps) {
    static const void *const plain[] = {&&one, &&two}, *const traced[] = {&&three, &&four};
    const void *const *table = plain;
    if (swaps) swap(&table, traced);
    goto *table[op];
one:
    return 1;
two:
    return op + 20;
three:
    return swaps + 300;
four:
    return op + swaps + 4000;
}

int main(void) {
    for (int i = 0; i < 4; i++) printf("%d\n", run(HIDE(i & 1), HIDE(i >> 1)));
}
