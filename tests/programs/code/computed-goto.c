// Labels as values: in a constant table, as differences, and copied into writable threaded code.
// @configs gcc-O2-stripped zig-O2-stripped
// @full gcc-O0 gcc-O2-pic-be zig-O0 zig-O2-pie-stripped
// @compiled
#include "../test.h"

enum { ADD, TRIPLE, LOOP, STOP };
static const unsigned char program[] = {ADD, TRIPLE, ADD, LOOP, TRIPLE, STOP};

#define HANDLERS(next)                                                                                       \
    next;                                                                                                    \
    add:                                                                                                     \
    value += turns;                                                                                          \
    next;                                                                                                    \
    triple:                                                                                                  \
    value *= 3;                                                                                              \
    next;                                                                                                    \
    loop:                                                                                                    \
    if (--turns) at = 0;                                                                                     \
    next;                                                                                                    \
    stop:                                                                                                    \
    return value

NOINLINE static unsigned by_table(const unsigned char *code, int turns) {
    static const void *const labels[] = {&&add, &&triple, &&loop, &&stop};
    unsigned value = 0, at = 0;
    HANDLERS(goto * labels[code[at++]]);
}

NOINLINE static unsigned by_difference(const unsigned char *code, int turns) {
    static const int offsets[] = {0, &&triple - &&add, &&loop - &&add, &&stop - &&add};
    unsigned value = 0, at = 0;
    HANDLERS(goto * (&&add + offsets[code[at++]]));
}

NOINLINE static unsigned threaded(const unsigned char *code, int turns) {
    static void *volatile thread[sizeof program];
    for (unsigned i = 0; i < sizeof program; i++)
        thread[i] = code[i] == ADD ? &&add : code[i] == TRIPLE ? &&triple : code[i] == LOOP ? &&loop : &&stop;
    unsigned value = 0, at = 0;
    HANDLERS(goto * thread[at++]);
}

int main(void) {
    const unsigned char *code = HIDE(&program[0]);
    for (int turns = 1; turns < 2000; turns *= 10)
        printf("%u %u %u\n", by_table(code, turns), by_difference(code, turns), threaded(code, turns));
}
