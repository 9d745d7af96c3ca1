// longjmp restores the registers that setjmp stored, picks the right activation of a recursive function,
// and works after alloca and out of a library's callback.
// @configs gcc-O2 zig-O2 gcc-O2-be-stripped zig-O2-stripped
// @full gcc-O0 gcc-O2-mips1 zig-O0 zig-O2-pie-be zig-O2-soft gcc-O2-dynamic
// @compiled
#include "../test.h"
#include <alloca.h>
#include <setjmp.h>

static jmp_buf target;

/* Fills the callee-saved registers with values of its own before it jumps. */
NOINLINE static unsigned clobber_and_jump(int depth, jmp_buf to, int value) {
    unsigned a = next_random(), b = next_random(), c = next_random(), d = next_random(), e = next_random();
    double x = HIDE(a) * 0.5, y = HIDE(b) * 0.25;
    if (HIDE(depth) == 0) longjmp(to, value);
    unsigned below = HIDE(depth) > 0 ? clobber_and_jump(depth - 1, to, value) : 0;
    return (((below * a + b) * c + d) * e + x) * y;
}

NOINLINE static int catches(int value) {
    switch (setjmp(target)) {
    case 0: return clobber_and_jump(5, target, value);
    case 1: return 100;
    default: return 200;
    }
}

NOINLINE static void keeps_registers(unsigned a, unsigned b, double x) {
    unsigned c = HIDE(a * b), d = HIDE(a ^ b);
    for (int value = 0; value < 3; value++)
        printf("%d %u %u %u %u %g\n", catches(value), a++, b, c++, d, x *= 3);
}

NOINLINE static int activation(int depth, jmp_buf outer) {
    jmp_buf own;
    if (setjmp(own)) return depth;
    if (depth == 6) clobber_and_jump(2, outer, 1);
    return 10 * activation(depth + 1, depth == 3 ? own : outer) + depth;
}

NOINLINE static int after_alloca(int size) {
    char *early = strcpy(alloca(size), "early");
    volatile int turns = 0;
    setjmp(target);
    char *late = memset(alloca(size * 10), 'x', size * 10);
    if (++turns < 4) clobber_and_jump(HIDE(late)[3] - 'x' + 1, target, 1);
    return turns + strlen(HIDE(early));
}

NOINLINE static void two_sites(void) {
    jmp_buf first, second;
    volatile int step = 0;
    if (setjmp(first)) printf("first %d\n", step);
    if (step == 0) {
        if (setjmp(second)) printf("second %d\n", step);
    }
    if (++step < 5) longjmp(step % 2 ? second : first, 1);
}

static int give_up(const void *a, const void *b) { _longjmp(target, 1); }

int main(void) {
    keeps_registers(HIDE(3), HIDE(1000), HIDE(1) + 0.5);
    printf("%d %d\n", activation(1, target), after_alloca(HIDE(40)));
    two_sites();
    static int jumps, values[] = {2, 1, 3};
    _setjmp(target);
    if (++jumps < 20000) qsort(values, COUNT(values), sizeof *values, give_up);
    printf("%d\n", jumps);
}
