/* C calls Java, through function pointers and imports. */
#include "types.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

NESTEDVM_IMPORT(double host_scale(double value, int by));
NESTEDVM_IMPORT(void host_log(const char *message));

double use_imports(double value) {
    host_log("before");
    value = host_scale(value, 3);
    host_log(show("%g", value));
    return value + 1;
}

typedef int (*comparison)(const void *, const void *);
void sort(int *values, size_t count, comparison compare) { qsort(values, count, sizeof *values, compare); }

typedef int unary(int);
/* Keeps values in callee-saved registers across the calls. */
int sum_over(unary *function, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += function(i);
    return total;
}
static int negate(int value) { return -value; }
unary *get_negate(void) { return negate; }
bool is_negate(unary *function) { return function == negate; }

static struct __attribute__((packed)) {
    char misalign;
    unary *function;
} kept;
void keep(unary *function) { kept.function = function; }
unary *get_kept(void) { return kept.function; }
int call_kept(int value) { return kept.function(value); }
int call_untyped(void *function, int value) { return ((unary *)function)(value); }

double call_mixed(double (*function)(float, double, char, int64_t, unsigned, float, bool)) {
    return function(1.5f, 2.5, -3, 1ll << 40, 4000000000u, 6.5f, true) + 1;
}
float call_floats(float (*function)(float, float, float)) { return function(1, 2, 3) + 1; }
int64_t call_wide(int64_t (*function)(int, int64_t)) { return function(1, -(1ll << 33)) + 1; }
int call_with_structs(point (*function)(int, point, point *)) {
    point third = {4, 5};
    point result = function(1, (point){2, 3}, &third);
    return result.x * 100 + result.y * 10 + third.x;
}
void call_with_text(void (*function)(const char *, const char *, size_t), void *context) {
    function("whole", context ? context : "counted", 5);
}
int call_variadic(int (*function)(double, ...)) { return function(0.5, 1, 2, 3); }

struct operations {
    const char *(*identity)(const char *);
    unary *apply;
};
static const char *identity(const char *text) { return text; }
struct operations operations = {identity, negate};
int apply_operation(int value) { return operations.apply(value); }

static jmp_buf escape;
void jump_out(int value) { longjmp(escape, value); }
int catch_jump(unary *function) {
    switch (setjmp(escape)) {
    case 0: return function(0);
    case 42: return 42;
    default: return -1;
    }
}
