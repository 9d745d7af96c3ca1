// An exception passes through the C library's frames. That needs unwind tables, which musl lacks.
// @configs gcc-O2
// @full gcc-O0 gcc-Os-be-stripped gcc-O2-dynamic
// @compiled
#include "../test.h"

static int compare(const void *a, const void *b) {
    int left = *static_cast<const int *>(a), right = *static_cast<const int *>(b);
    if (left == 13 || right == 13) throw "unlucky";
    return left - right;
}

int main() {
    for (int last = 12; last <= 14; last++) {
        int values[] = {9, 4, 7, 1, 8, 2, last};
        try {
            qsort(values, COUNT(values), sizeof *values, compare);
            printf("sorted, from %d to %d\n", values[0], values[6]);
        } catch (const char *why) {
            printf("%s with %d\n", why, last);
        }
    }
}
