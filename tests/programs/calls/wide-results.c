// The third and fourth words of a result come back in a0 and a1, where the next call may want them.
// @configs gcc-O2 zig-O2-soft
// @full gcc-Os-be-stripped
// @compiled
#include "../test.h"

#ifdef __mips_soft_float
#define Part double
#else
#define Part long long
#endif

NOINLINE static _Complex Part make(Part seed) {
    _Complex Part value;
    __real__ value = seed + 1;
    __imag__ value = seed * 0x100000003;
    return value;
}

NOINLINE static _Complex Part forward(Part seed) { return make(seed + 2); }

static void show(Part part) { printf("%llx\n", (long long)part); }

static void (*volatile consumer)(Part) = show;
static _Complex Part (*volatile producer)(Part) = forward;

int main(int argc, char **argv) {
    consumer(__imag__ make(argc));
    consumer(__imag__ producer(argc + 4));
}
