// GCC keeps values in caller-saved registers across calls to functions that it knows leave them alone,
// even if it calls those through a register, or they jump where the translator cannot follow.
// @configs gcc-O2 gcc-O2-pic-stripped
// @full gcc-O3-pic-be gcc-Os
#include "../test.h"

NOINLINE static int twice(int x) { return 2 * x + 1; }

NOINLINE static int hops(int x) {
    static void *volatile next;
    next = x & 1 ? &&odd : &&even;
    goto *next;
odd:
    return x + 3;
even:
    return x / 2;
}

NOINLINE static int inner(int x) {
    for (int i = 0; i < 3; i++) x = twice(twice(x) ^ i);
    return x;
}

NOINLINE static int outer(const int *values) {
    int a = inner(values[0]), b = hops(values[1]), c = inner(values[2]), d = hops(values[3]);
    for (int i = 0; i < values[1]; i++) a += hops(b + i) ^ inner(c) ^ twice(d);
    return a + 3 * b + 5 * c + 7 * d;
}

int main(void) {
    static const int values[] = {1, 12, 23, 35, 46, 7, 8};
    for (int i = 0; i < 4; i++) printf("%d\n", outer(HIDE(&values[i])));
}
