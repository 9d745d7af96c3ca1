// Cycles of tail calls, direct and through a table, run in constant stack.
// @configs gcc-O2 gcc-O2-be-stripped
// @full gcc-O2-nopic gcc-Os
// @compiled
#include "../test.h"

enum { TURNS = 30000000 };

NOINLINE static unsigned odd(unsigned left, unsigned sum);
NOINLINE static unsigned even(unsigned left, unsigned sum) { return left ? odd(left - 1, sum + left) : sum; }
NOINLINE static unsigned odd(unsigned left, unsigned sum) { return left ? even(left - 1, sum ^ left) : ~sum; }

typedef double State(unsigned left, double value);
static State add, halve, stop;
static State *volatile states[] = {add, halve, stop};

static double add(unsigned left, double value) { return states[left ? left % 2 : 2](left - 1, value + left); }
static double halve(unsigned left, double value) { return states[left ? 0 : 2](left - 1, value / 2); }
static double stop(unsigned left, double value) { return value; }

int main(void) { printf("%u %a\n", even(HIDE(TURNS), 0), states[0](TURNS / 3, 0)); }
