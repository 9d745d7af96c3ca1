// Shifts, rotates, bit fields and wide products in C2's code.
// @jdks 17 25
// @full gcc-Os-be-stripped
// @compiled
#include "hot.h"

KERNEL(variable, hash += (a << b % 32) ^ (a >> b % 32) * 3 ^ ((int)a >> b % 32) * 5;)
KERNEL(rotates, hash += (a << b % 32 | a >> -b % 32) + (a >> 7 | a << 25) * __builtin_bswap32(b);)
KERNEL(fields, hash += (int8_t)a + (int16_t)b * (a >> 9 & 0x7ff) + ((int)(a << 5) >> 20) +
                       ((b & ~0xff0) | (a << 4 & 0xff0));)
KERNEL(counts,
       hash += (a ? __builtin_clz(a) : 32) + 64 * (b ? __builtin_ctz(b) : 32) + __builtin_popcount(a ^ b);)
KERNEL(wide, uint64_t x = (uint64_t)a << 32 | hash;
       x = (x << b % 64) ^ (x >> a % 64) ^ ((int64_t)x >> b % 64); hash += x ^ x >> 32;)
KERNEL(products, uint64_t x = (uint64_t)a * b + (int64_t)(int)a * (int)hash;
       hash += (x * 0x9e3779b97f4a7c15) >> 29;)
KERNEL(wide_division, uint64_t x = (uint64_t)a << 32 | hash; hash += x / (b | 1) + (int64_t)x % (b + 1LL);)

int main(void) {
    RUN(variable), RUN(rotates), RUN(fields), RUN(counts), RUN(wide), RUN(products), RUN(wide_division);
}
