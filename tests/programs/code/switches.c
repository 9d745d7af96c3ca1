// Jump tables: adjacent ones, nested ones, and ones whose bound is a mask, a byte or absent.
// @configs gcc-O2-stripped zig-O2-stripped gcc-O0
// @full gcc-Os-be gcc-O2-nopic gcc-O2-mips1 gcc-O2-mips2 zig-O0 zig-O2-pie-stripped zig-O2-nopic
// @compiled
#include "../test.h"

static volatile uint32_t state = 1;

#define CASE(n)                                                                                              \
    case n: state = state * (2 * (n) + 3) + (n); break;
#define EIGHT_FROM(n)                                                                                        \
    CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3) CASE(n + 4) CASE(n + 5) CASE(n + 6) CASE(n + 7)

NOINLINE static void bounded(int x) {
    switch (x) { EIGHT_FROM(-3) EIGHT_FROM(7) }
}

NOINLINE static void masked(unsigned x) {
    switch (x & 7) { EIGHT_FROM(0) }
}

NOINLINE static void shifted(unsigned x) {
    switch (x >> 29) { EIGHT_FROM(0) }
}

NOINLINE static void unchecked(unsigned x) {
    switch (x) {
        EIGHT_FROM(0)
    default: __builtin_unreachable();
    }
}

NOINLINE static void nested(const unsigned char *bytes) {
    switch (bytes[0]) {
        EIGHT_FROM(0)
    case 8:
        switch (bytes[1]) { EIGHT_FROM(2) }
        /* Falls through. */
    case 9:
        switch (bytes[1] * 0x100000001ull - 0x100000000ull * bytes[1]) { EIGHT_FROM(1) }
    }
}

NOINLINE static void duff(int count) {
    int passes = (count + 7) / 8;
    switch (count % 8) {
    case 0: do { state += 1;
        case 7: state *= 3;
        case 6: state += 5;
        case 5: state ^= 7;
        case 4: state *= 9;
        case 3: state += 11;
        case 2: state ^= 13;
        case 1: state *= 15;
        } while (--passes > 0);
    }
}

int main(void) {
    for (int i = 0; i < 24; i++) {
        bounded(i - 6), masked(next_random()), shifted(next_random()), unchecked(HIDE(i % 8)), duff(i + 1);
        for (int j = 0; j < 12; j++) nested((const unsigned char[]){i, j});
        printf("%08x\n", state);
    }
}
