// The smallest frames that a compiler makes, over 7 MB of the 8 MB stack.
#include <stdint.h>
#include <stdio.h>

static uintptr_t top;
volatile int sink;

__attribute__((noinline)) int descend(int depth) {
    uintptr_t sp;
    __asm__ volatile("move %0, $sp" : "=r"(sp));
    if (depth == 0) top = sp;
    int deepest = top - sp < 7 << 20 ? descend(depth + 1) : depth;
    sink = deepest;
    return deepest;
}

int main(void) { printf("%d\n", descend(0)); }
