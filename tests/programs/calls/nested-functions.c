// GNU nested functions: the static chain in t7, trampolines on the stack, and a goto out of one.
// @configs gcc-O2 gcc-O0
// @full gcc-Os-be-stripped
#include "../test.h"

NOINLINE static void each(int count, void (*visit)(int)) {
    for (int i = 0; i < count; i++) HIDE(visit)(i);
}

NOINLINE static int sum_scaled(int scale, int depth) {
    int sum = 0;
    NOINLINE void add(int x) { sum += x * scale + (depth ? sum_scaled(scale + 1, depth - 1) : 0); }
    add(100);
    each(3, add);
    return sum;
}

NOINLINE static int first_square_above(int limit) {
    __label__ found;
    int result = -1;
    void test(int x) {
        if (x * x > limit) {
            result = x;
            goto found;
        }
    }
    each(100, test);
    return -2;
found:
    return result;
}

int main(void) {
    int values[] = {5, 1, 9, 4}, pivot = 6;
    int nearer(const void *a, const void *b) { return abs(*(int *)a - pivot) - abs(*(int *)b - pivot); }
    qsort(values, COUNT(values), sizeof *values, nearer);
    printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
    printf("%d\n", sum_scaled(2, 2));
    for (int limit = 50; limit < 100000; limit *= 10) printf("%d\n", first_square_above(limit));
}
