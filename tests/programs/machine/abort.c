// @configs zig-O2
// @full gcc-O0 gcc-Os-be zig-O3-be
// @cflags -UNDEBUG
// @status 134
// @stderr dev.nestedvm.AbortFault
// @stderr .check(
#include <assert.h>

__attribute__((noinline)) void check(int count);

int main(int argc, char **argv) {
    check(argc);
    return argv == 0;
}

void check(int count) { assert(count == 7); }
