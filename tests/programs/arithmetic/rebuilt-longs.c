// Chains of 64-bit operations, which the translator rebuilds from their words, beside look-alikes.
// @full gcc-O1 gcc-Os-be-stripped gcc-O3-mips1 zig-Os-be zig-O3-mips32
// @compiled
#include "../test.h"

typedef uint64_t u64;
typedef int64_t i64;

static u64 rotate(u64 value, int count) { return value >> count | value << (64 - count); }

static u64 operand(void) {
    static const uint32_t edges[] = {0, 1, 2, 0x7fffffff, 0x80000000, -2, -1};
    u64 value = 0;
    for (int half = 0; half < 2; half++)
        value = value << 32 | (next_random() % 3 ? edges[next_random() % COUNT(edges)] : next_random());
    return value;
}

/* `x` is carried round a loop, `a` and `b` come from memory, and `w` is one word. */
#define CHECK(...)                                                                                           \
    do {                                                                                                     \
        uint32_t hash = 0;                                                                                   \
        for (int turn = 0; turn < 100; turn++) {                                                             \
            u64 x = operand();                                                                               \
            for (unsigned i = 0; i < COUNT(values); i++) values[i] = i % 5 == 4 ? values[i - 1] : operand(); \
            for (u64 *p = HIDE(&values[0]); p < values + COUNT(values) - 1; p++) {                           \
                u64 a = p[0], b = p[1];                                                                      \
                uint32_t w = b >> 32;                                                                        \
                (void)a, (void)w;                                                                            \
                __VA_ARGS__;                                                                                 \
                *p = x;                                                                                      \
            }                                                                                                \
            for (unsigned i = 0; i < COUNT(values); i++) hash = mix(hash, values[i]);                        \
        }                                                                                                    \
        printf("%08x %s\n", hash, #__VA_ARGS__);                                                             \
    } while (0)

static u64 values[16];

NOINLINE static void sums(void) {
    CHECK(x += a + b);
    CHECK(x = (x ^ a) + w + 1);
    CHECK(x = a + (int32_t)w + 0x80000000 + (x & 0xffffffff00000001));
    CHECK(x = a + 1, x ^= b - 1);
    CHECK(x -= a - b);
    CHECK(x = -a ^ (b - 77) ^ (5 - x) ^ (a - w));
    CHECK(x = (uint32_t)(a + b) < (uint32_t)a ? x + w : x - (w < (uint32_t)a));
    CHECK(x = w + (uint32_t)x + ((uint32_t)(a + b) < (uint32_t)b) - ((uint32_t)a < (uint32_t)b));
}

NOINLINE static void products(void) {
    CHECK(x = x * a + b);
    CHECK(x = rotate(x + a * 0xc2b2ae3d27d4eb4f, 33) * 0x9e3779b185ebca87);
    CHECK(x = a * w + (i64)b * (int32_t)x + 1);
    CHECK(x = ((i64)(int32_t)a * (int32_t)b + 0x8000 - ((i64)x < 0)) >> 16);
    CHECK(x = (uint32_t)((u64)w * (uint32_t)a >> 32) + w * (uint32_t)x + (uint32_t)a * (uint32_t)b);
}

NOINLINE static void shifts(void) {
    CHECK(x += rotate(a, 14) ^ rotate(a, 41) ^ a >> 7 ^ (b & ~x));
    CHECK(x += a << 1 ^ b << 31 ^ x << 32 ^ a << 45);
    CHECK(x -= ((i64)a >> 1) + ((i64)b >> 31) + ((i64)x >> 33) + (b >> 63));
    CHECK(x = (u64)(uint32_t)(a >> 5) << 32 | w >> 5);
    CHECK(x = (x << (a & 63)) + (b >> (w & 63)) + ((i64)a >> (b & 63)) + 1);
    CHECK(x += a << (-w & 63) >> (b & 63));
    CHECK(x += b & 32 ? (uint32_t)a << (b & 31) : w << (b & 31) | (uint32_t)x >> 1 >> (~b & 31));
}

NOINLINE static void comparisons(void) {
    CHECK(x = x << 6 | (a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | !a << 5);
    CHECK(x = x << 4 | ((i64)a < (i64)b) | ((i64)a <= (i64)b) << 1 | ((i64)a > 5) << 2 | ((i64)b >= -1) << 3);
    CHECK(x = (i64)x > (i64)a ? a + 1 : x != b ? x - b : 3);
    CHECK(x = a >> 32 == w ? (int32_t)a < (int32_t)b : a >> 32 < w);
    CHECK(x = a >> 32 == w ? (uint32_t)a > (uint32_t)b : a >> 32 < w);
    CHECK(x = x << 4 | (a < 2) | (a > 0x80000000) << 1 | (b <= (uint32_t)a) << 2 | (b >> 32 != 0) << 3);
    CHECK(x = x << 4 | ((i64)a > 0) | ((i64)a <= 0) << 1 | ((i64)b < 1LL << 32) << 2 | (a > 1ULL << 32) << 3);
    CHECK(x = x << 2 | (w ? 0 : (int32_t)a < (int32_t)b) | (w ? 1 : (uint32_t)a == 0) << 1);
}

/* Words that are neighbours, with accesses between them that overlap. */
NOINLINE static void overlaps(volatile uint32_t *words, volatile uint32_t *alias) {
    uint32_t low = words[0];
    alias[0] = low + 1;
    uint32_t high = words[1];
    words[2] = low;
    words[4] = alias[1];
    words[3] = high;
    low = words[0], high = words[1];
    words[6] = low;
    ((volatile uint8_t *)words)[25] = 9;
    words[7] = high;
}

int main(void) {
    sums(), products(), shifts(), comparisons();
    uint32_t words[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    overlaps(HIDE(&words[0]), HIDE(&words[1]));
    for (unsigned i = 0; i < COUNT(words); i++) printf("%x\n", words[i]);
}
