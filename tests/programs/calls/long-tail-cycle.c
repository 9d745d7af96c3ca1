// A state machine whose twelve states reach each other by tail calls runs in constant stack.
// @configs gcc-O2 gcc-O2-pic-stripped
// @full gcc-Os-be
#include "../test.h"

#define STATE(name, next, salt)                                                                              \
    static unsigned next(unsigned, unsigned);                                                                \
    NOINLINE static unsigned name(unsigned left, unsigned hash) {                                            \
        return left ? next(left - 1, hash * 31 + salt) : hash;                                               \
    }

STATE(a, b, 1)
STATE(b, c, 2)
STATE(c, d, 3)
STATE(d, e, 4)
STATE(e, f, 5)
STATE(f, g, 6)
STATE(g, h, 7)
STATE(h, i, 8)
STATE(i, j, 9)
STATE(j, k, 10)
STATE(k, l, 11)
STATE(l, a, 12)

int main(void) { printf("%u\n", a(HIDE(50000000u), 0)); }
