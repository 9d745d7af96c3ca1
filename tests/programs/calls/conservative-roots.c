// With faithful frames, a conservative collector finds pointers that callers hold only in registers.
// @translate --faithful-frames
// @stdout 6 of 6
// @compiled
#include "../test.h"
#include <setjmp.h>

enum { OBJECTS = 6 };
static uintptr_t disguised[OBJECTS], *stack_bottom;

NOINLINE static int *allocate(int index) {
    int *object = calloc(1, sizeof *object);
    disguised[index] = ~(uintptr_t)object;
    return HIDE(object);
}

NOINLINE static void wipe_dead_frames(void) {
    volatile char area[4096];
    for (unsigned i = 0; i < sizeof area; i++) area[i] = 0;
}

NOINLINE static int count_reachable(void) {
    jmp_buf registers;
    setjmp(registers);
    int found = 0;
    for (int i = 0; i < OBJECTS; i++) {
        volatile uintptr_t *word = HIDE((uintptr_t *)registers);
        while (word < stack_bottom && ~*word != disguised[i]) word++;
        found += word < stack_bottom;
    }
    return found;
}

NOINLINE static int hold(int index) {
    if (index == OBJECTS) return wipe_dead_frames(), count_reachable();
    int *first = allocate(index), *second = allocate(index + 1);
    int found = hold(index + 2);
    return found + *first + *second;
}

int main(int argc, char **argv) {
    stack_bottom = (uintptr_t *)argv;
    printf("%d of %d\n", hold(HIDE(0)), OBJECTS);
}
