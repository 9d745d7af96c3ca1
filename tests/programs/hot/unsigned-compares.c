// Unsigned comparisons in C2's code. JDK 17 can miscompile the usual ways to write them in Java.
// @jdks 17 25
// @full gcc-Os-be-stripped
// @compiled
#include "hot.h"

static volatile uint32_t sink;

KERNEL(as_values,
       hash += (a < b) + 2 * (a <= b) + 4 * (a < 0x80000000) + 8 * (b > 0xfffffff0) + 16 * (a < 32);)
KERNEL(as_branches, if (a < b) sink = hash++; if (b >= 0x80000001) sink = hash ^= 5;
       if (a > 1000) sink = hash += 9;)
KERNEL(mixed_with_signed, if (a < b && (int)a > (int)b) sink = hash += 3;
       if ((int)a >= 0 && a < b) sink = hash ^= 7;)
KERNEL(ranges, if (a - 10 < 500) sink = hash++; if (a + 0x80000000 < b + 0x80000000) sink = hash += 2;
       if (a >= 0x7ffffffe && a <= 0x80000001) sink = hash += 4; if (b - a < 0x7fffffff) sink = hash += 8;)
KERNEL(extremes, hash += (a < b ? a : b) ^ (a > 0x80000000 ? a : 0x80000000); hash += a + b < a ? -1 : a + b;)
KERNEL(loop_bounds, for (uint32_t at = a, end = a + b % 4; at < end; at++) sink = hash += at;
       for (uint32_t at = 0x7ffffffe; at < 0x80000000 + a % 2; at++) sink = hash ^= at;)
KERNEL(wide, uint64_t x = (uint64_t)a << 32 | b, y = (uint64_t)b << 32 | hash;
       hash += (x < y) + 2 * ((int64_t)x < (int64_t)y) + ((x + y) >> 32) + ((x - y) >> 32);)
KERNEL(division, if (b) hash += a / b + a % b; if (b + 1 > 1) hash ^= (int)a / (int)b;
       hash += a / 10 + (int)a % 7;)

int main(void) {
    RUN(as_values), RUN(as_branches), RUN(mixed_with_signed), RUN(ranges);
    RUN(extremes), RUN(loop_bounds), RUN(wide), RUN(division);
}
