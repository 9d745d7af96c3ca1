// Loops that get methods of their own because `main` runs once, left in every way.
// @full gcc-O3 gcc-Os-be-stripped zig-O2-be
// @compiled
#include "../test.h"
#include <setjmp.h>

static uint32_t grid[40][40];
static jmp_buf escape;

NOINLINE static void give_up(uint32_t hash) { longjmp(escape, hash % 100 + 1); }

int main(void) {
    int size = HIDE(40), code = setjmp(escape);
    if (code) return printf("left with %d\n", code), 0;
    uint32_t hash = 0;
    uint64_t total = 0;
    double mean = 0;
    for (int round = 0;; round++) {
        for (int row = 1; row < size; row++) {
            for (int column = 0; column < size; column++) {
                grid[row][column] = grid[row - 1][column] * 3 + column + round;
                total += grid[row][column], mean += grid[row][column] / 1600.0;
            }
            hash = mix(hash, total);
            if (hash % 97 == 0) goto next;
            if (hash % 89 == 0) break;
            if (round == 30) give_up(hash);
        }
        printf("%08x %llx %a\n", hash, (unsigned long long)total, mean);
    next:;
    }
}
