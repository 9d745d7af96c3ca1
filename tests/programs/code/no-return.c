// Functions whose last instruction is a trap or a call that never returns, with the next function after it.
// @configs gcc-O2-stripped zig-O2-stripped
// @status 7
// @compiled
#include "../test.h"

NOINLINE __attribute__((noreturn)) static void leave(int status) {
    printf("leaving with %d\n", status);
    exit(status);
}

NOINLINE static int ends_in_call(int x) {
    if (x > 100) leave(x - 100);
    return x + 1;
}

NOINLINE static int ends_in_trap(int x) {
    if (x < 0) __builtin_trap();
    return x * 3;
}

NOINLINE static int ends_in_nothing(int x) {
    if (x < 1000) return x - 2;
    puts("unreachable");
    __builtin_unreachable();
}

int main(void) {
    int (*volatile steps[])(int) = {ends_in_call, ends_in_trap, ends_in_nothing};
    for (int x = 3, i = 0;; i++) printf("%d\n", x = x > 100 ? ends_in_call(107) : steps[i % 3](x));
}
