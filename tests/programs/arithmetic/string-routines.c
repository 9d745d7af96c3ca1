// The mem* and str* routines, which the translator may replace, at every small length and alignment.
// @configs gcc-O2 zig-O2 gcc-O2-be-stripped zig-O2-stripped
// @full zig-O2-be
// @cflags -fno-builtin
// @compiled
#include "../test.h"

static char a[128], b[128];
static uint32_t hash;

static void refill(int length, int from, int to) {
    for (unsigned i = 0; i < sizeof a; i++) a[i] = next_random() % 255 + 1, b[i] = next_random() % 255 + 1;
    for (int i = 0; i < length; i++) b[to + i] = a[from + i];
    a[from + length] = b[to + length] = 0;
    if (length && next_random() % 2) b[to + next_random() % length] ^= 0x80;
}

static int offset(const void *pointer, const char *base) {
    return pointer ? (const char *)pointer - base : -1;
}
static int sign(int x) { return (x > 0) - (x < 0); }

#define CHECK(expression)                                                                                    \
    do {                                                                                                     \
        for (int i = hash = 0; i < 40 * 16; i++) {                                                           \
            int n = i / 16;                                                                                  \
            char *p = a + i % 4, *q = b + i / 4 % 4;                                                         \
            refill(n, p - a, q - b);                                                                         \
            hash = mix(hash, expression);                                                                    \
            for (unsigned j = 0; j < sizeof a; j++) hash = hash * 31 + a[j] * 7 + b[j];                      \
        }                                                                                                    \
        printf("%s: %08x\n", #expression, hash);                                                             \
    } while (0)

int main(void) {
    CHECK(offset(memcpy(q + 9, p, n), b));
    CHECK(offset(memmove(p + 2, a + 3, n), a));
    CHECK(offset(memset(p, 0x180 + n, n), a));
    CHECK(sign(memcmp(p, q, n)));
    CHECK(offset(memchr(p, p[n / 2] + 256, n), a));
    CHECK(offset(memchr(p, 0, -1u / 2), a));
    CHECK(strlen(p) + 100 * strnlen(p, 17) + 10000 * strnlen(p, -1));
    CHECK(sign(strcmp(p, q)) + 4 * sign(strncmp(p, q, 9)) + 16 * sign(strncmp(p, q, -1)));
    CHECK(offset(strchr(p, q[n / 2]), a) + 256 * offset(strchr(p, 0), a));
    CHECK(offset(strrchr(p, q[n / 2]), a));
    CHECK(offset(strcpy(q + 9, p), b));
    CHECK(offset(stpcpy(q + 9, p), b));
    CHECK(offset(strncpy(q, p, 20), b));
    CHECK(offset(strcat(q, p), b));
    CHECK(offset(strstr(p, q + n / 2), a));
    CHECK(memcpy(NULL, NULL, HIDE(0)) == memset(NULL, 0, HIDE(0)));
}
