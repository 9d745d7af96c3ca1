// Position-independent code may choose between two slots of the GOT, and load only the chosen one.
// @configs zig-O2-pic
// @compiled
#include "../test.h"

int doubled(int value) { return value * 2; }
int squared(int value) { return value * value; }

int (*volatile chosen)(int);

NOINLINE void choose(int which) { chosen = which ? doubled : squared; }

int main(void) {
    for (int which = 0; which < 2; which++) choose(HIDE(which)), printf("%d\n", chosen(7));
}
