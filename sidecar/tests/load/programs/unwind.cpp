// Prints, for two frames, where the call that threw would have returned to and where the destructor did.
#include <stdio.h>

struct Guard {
    unsigned call = 0;
    __attribute__((noinline)) ~Guard() { printf("%x %x\n", call, (unsigned)__builtin_return_address(0)); }
};

__attribute__((noinline)) static void descend(int depth, Guard &outer) {
    outer.call = (unsigned)__builtin_return_address(0);
    if (depth == 0) throw depth;
    Guard guard;
    descend(depth - 1, guard);
}

int main(int argc, char **) {
    try {
        Guard guard;
        descend(argc, guard);
    } catch (int) {
        return 0;
    }
    return 1;
}
