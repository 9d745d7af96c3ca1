// __builtin_return_address names the call site, for direct and indirect calls.
// @compiled
#include "../test.h"

NOINLINE static char *from_leaf(void) { return HIDE(__builtin_return_address(0)); }

NOINLINE static char *after_a_call(void) {
    fflush(stdout);
    return __builtin_return_address(0);
}

int main(void) {
    char *(*volatile functions[])(void) = {from_leaf, after_a_call};
    printf("%d\n", (int)(from_leaf() - (char *)main));
    printf("%d\n", (int)(after_a_call() - (char *)main));
    for (int i = 0; i < HIDE(2); i++) printf("%d\n", (int)(functions[i]() - (char *)main));
}
