// @configs zig-O2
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
