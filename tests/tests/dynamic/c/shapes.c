// A shared library for Java to call. Java defines `weigh` and `bonus`.
#include <stdlib.h>
#include <string.h>

struct box {
    int width;
    double height;
};

#ifdef NESTEDVM_IMPORT
NESTEDVM_IMPORT(double weigh(const char *name, double area));
#else
double weigh(const char *name, double area);
#endif
int bonus(int value);

int started;
static __thread int count;

__attribute__((constructor)) static void start(void) { started = 42; }

double weight(const struct box *box) { return weigh("box", box->width * box->height); }

int with_bonus(int value) { return bonus(value) + ++count; }

__attribute__((visibility("hidden"))) char *duplicate(const char *text) { return strdup(text); }
char *copy(const char *text) __attribute__((alias("duplicate")));

int crash(const int *nothing) { return *nothing + 1; }
