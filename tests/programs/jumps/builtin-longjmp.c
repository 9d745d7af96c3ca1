// GCC's __builtin_longjmp, which saves only the frame, the stack pointer and a label.
// @configs gcc-O2
// @full gcc-O0 gcc-Os-be-stripped gcc-O2-dynamic
#include "../test.h"

static void *target[5];

NOINLINE static int descend(int depth) {
    if (depth == 0) __builtin_longjmp(target, 1);
    return HIDE(depth) > 0 ? printf("%d\n", descend(depth - 1)) : 0;
}

NOINLINE static int attempt(int depth) {
    if (__builtin_setjmp(target)) return depth * 2;
    return descend(depth);
}

int main(void) {
    int total = 0;
    for (int depth = 0; depth < 5; depth++) printf("%d\n", total += attempt(depth));
}
