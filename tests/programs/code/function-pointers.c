// Functions that are reached only through pointers: built in code (GOT page plus offset), held in tables,
// and run by the C library.
// @configs gcc-O2-stripped zig-O2-stripped zig-O2-pie-stripped
// @full gcc-O0-stripped gcc-O2-pic-be-stripped gcc-O2-nopic-stripped gcc-O3-lto-stripped zig-O2-lto zig-O2-nopic zig-O2-pie-be
// @compiled
#include "../test.h"

typedef int (*Operation)(int);

static int twice(int x) { return 2 * x; }
static int negate(int x) { return -x; }
static int square(int x) { return x * x; }
static int only_in_code(int x) { return x + 1000; }
static int after_change(int x) { return x ^ 0x55; }
static int second_hop(int x) { return x - 7; }
static Operation first_hop(void) { return second_hop; }

static const Operation fixed[] = {twice, negate, square, abs};
static Operation changing = twice;

NOINLINE static int apply(Operation operation, int x) { return HIDE(operation)(x) + 1; }
NOINLINE static int call_changing(int x) { return changing(x) + 1; }
static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
static void goodbye(void) { puts("atexit"); }
__attribute__((constructor)) static void before(void) { puts("constructor"); }
__attribute__((destructor)) static void after(void) { puts("destructor"); }

int main(int argc, char **argv) {
    atexit(goodbye);
    for (unsigned i = 0; i < HIDE(COUNT(fixed)); i++) printf("%d\n", fixed[i](-5));
    printf("%d\n", apply(argc > 5 ? negate : only_in_code, 3));
    printf("%d\n", HIDE(&first_hop)()(10));
    printf("%d\n", call_changing(4));
    changing = after_change;
    printf("%d\n", call_changing(4));
    /* A pointer that exists nowhere whole, as with glibc's mangled pointers. */
    uintptr_t mangled = HIDE((uintptr_t)square ^ (argc * 0x5a5a5a5a));
    printf("%d\n", ((Operation)(mangled ^ 0x5a5a5a5a))(9));
    int values[] = {3, 9, 1, 7};
    qsort(values, COUNT(values), sizeof *values, descending);
    printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
}
