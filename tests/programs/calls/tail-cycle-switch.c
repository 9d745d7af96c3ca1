// Two functions that tail-call each other share their code, jump tables included.
// @configs gcc-O2 gcc-O2-pic-stripped
// @full gcc-Os-be
// @compiled
#include "../test.h"

static unsigned apply(unsigned left, unsigned hash);

NOINLINE static unsigned eval(unsigned left, unsigned hash) {
    switch (left % 7) {
    case 0: return left ? apply(left - 1, hash * 3) : hash;
    case 1: return apply(left - 1, hash + 17);
    case 2: return apply(left - 1, hash ^ left);
    case 3: return apply(left - 1, hash << 1 | 1);
    case 4: return apply(left - 1, hash / 3);
    case 5: return apply(left - 1, ~hash);
    default: return apply(left - 1, hash - left);
    }
}

NOINLINE static unsigned apply(unsigned left, unsigned hash) { return eval(left, hash * 31 + 7); }

int main(void) { printf("%u %u\n", eval(HIDE(3000000u), 1), apply(HIDE(3000001u), 2)); }
