// 64-bit arithmetic on register pairs and through libgcc's routines, at every boundary.
// @full gcc-O0 gcc-Os-be-stripped gcc-O2-mips1 zig-O2-be-stripped zig-O2-mips32
// @compiled
#include "../test.h"

static const volatile uint64_t values[] = {0,
                                           1,
                                           2,
                                           31,
                                           32,
                                           33,
                                           63,
                                           0x7fffffff,
                                           0x80000000,
                                           0xffffffff,
                                           0x100000000,
                                           0x1ffffffff,
                                           0x123456789abcdef0,
                                           0x7fffffffffffffff,
                                           0x8000000000000000,
                                           0x8000000000000001,
                                           0xffffffff00000000,
                                           0xffffffff80000000,
                                           -10,
                                           -1};

#define CHECK(expression)                                                                                    \
    do {                                                                                                     \
        uint32_t hash = 0;                                                                                   \
        for (unsigned i = 0; i < COUNT(values) * COUNT(values); i++) {                                       \
            uint64_t a = values[i / COUNT(values)], b = values[i % COUNT(values)], out;                      \
            int64_t x = a, y = b;                                                                            \
            hash = mix(hash, expression);                                                                    \
        }                                                                                                    \
        printf("%s: %08x\n", #expression, hash);                                                             \
    } while (0)

int main(void) {
    CHECK(a + b);
    CHECK(a - b);
    CHECK(a * b);
    CHECK(a + (uint64_t)(uint32_t)a * (uint32_t)b);
    CHECK(b - (int64_t)(int32_t)x * (int32_t)y);
    CHECK(b ? a / b : 0);
    CHECK(b ? a % b : 0);
    CHECK(y && y != -1 ? x / y : 0);
    CHECK(y && y != -1 ? x % y : 0);
    CHECK(a / 10 + x / 1000 + a % 7);
    CHECK(a << b % 64);
    CHECK(a >> b % 64);
    CHECK(x >> b % 64);
    CHECK(a << b % 64 | a >> -b % 64);
    CHECK((a << 13 | a >> 51) ^ x >> 37 ^ a << 33);
    CHECK((a < b) + 2 * (x < y) + 4 * (a >= b) + 8 * (x == y));
    CHECK(x < y ? a : b);
    CHECK(a ? __builtin_clzll(a) * 64 + __builtin_ctzll(a) : 0);
    CHECK(__builtin_bswap64(a) + __builtin_popcountll(b));
    CHECK(__builtin_add_overflow(a, b, &out) + 2 * __builtin_mul_overflow(a, b, &out));
}
