/* Numbers, text, buffers, enums, globals, varargs and awkward names. */
#include "types.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *show(const char *format, ...) {
    static char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}

const char *narrow(char a, unsigned char b, short c, unsigned short d, bool e, signed char f) {
    return show("%d %d %d %d %d %d", a, b, c, d, e, f);
}
const char *wide(int a, long long b, unsigned c, unsigned long long d) {
    return show("%d %lld %u %llu", a, b, c, d);
}
const char *float_float_float(float a, float b, float c) { return show("%g %g %g", a, b, c); }
const char *float_double_int(float a, double b, int c) { return show("%g %g %d", a, b, c); }
const char *double_float_int(double a, float b, int c) { return show("%g %g %d", a, b, c); }
const char *int_double_float(int a, double b, float c) { return show("%d %g %g", a, b, c); }
const char *float_int_float(float a, int b, float c) { return show("%g %d %g", a, b, c); }

char to_char(int value) { return (char)value; }
unsigned char to_byte(int value) { return (unsigned char)value; }
short to_short(int value) { return (short)value; }
unsigned short to_word(int value) { return (unsigned short)value; }
unsigned to_unsigned(int value) { return (unsigned)value; }
bool is_odd(int value) { return value & 1; }
int64_t shift(int64_t value, int by) { return value << by; }
float half(float value) { return value / 2; }
long double third(long double value) { return value / 3; }
double sum_doubles(double first, ...) {
    va_list more;
    va_start(more, first);
    for (double next; (next = va_arg(more, double)) != 0;) first += next;
    va_end(more);
    return first;
}

uint32_t checksum(const char *data, size_t length) {
    uint32_t hash = 2166136261u;
    while (length--) hash = (hash ^ (unsigned char)*data++) * 16777619u;
    return hash;
}
const char *same_text(const char *text) { return text; }
char *find(const char *text, int letter) { return strchr(text, letter); }
char *duplicate(const char *text) { return strdup(text); }
void fill(void *buffer, int value, size_t length) { memset(buffer, value, length); }
void scribble(const unsigned char *data) { *(volatile unsigned char *)data = 9; }
bool are_same(void *a, void *b) { return a == b; }
void add_one(short *a, int *b, int64_t *c, float *d, double *e, int count) {
    for (int i = 0; i < count; i++) a[i]++, b[i]++, c[i]++, d[i]++, e[i]++;
}
int total_length(char **words) {
    int total = 0;
    while (*words) total += (int)strlen(*words++);
    return total;
}

enum colour { RED, GREEN = 200, BLUE = -7 };
enum { UNMENTIONED = 40000, HIGH_BIT = 0x80000000u };
enum huge { HUGE_VALUE = 1ll << 40 };
enum colour after(enum colour colour) { return colour == RED ? GREEN : BLUE; }
enum huge twice(enum huge value) { return value * 2; }

extern int tally;
int tally = 5;
const double ratio = 1.5;
const char *motto = "carpe diem";
short grid[2][3] = {{1, 2, 3}, {4, 5, -6}};
point origin = {7, 8};
const char *show_globals(void) { return show("%d %s %d %d", tally, motto, grid[1][0], origin.y); }

static __attribute__((noinline, used)) int is_static(void) { return 0; }
__attribute__((visibility("hidden"))) int is_hidden(void) { return 1; }
double _Complex conjugate(double _Complex z) { return ~z; }

int native(int this, int new, int CType, int Types) { return this * 1000 + new * 100 + CType * 10 + Types; }
int native_(void) { return 2; }
int hashCode(void) { return 3; }
int scope(void) { return 4; }
int isOpen(int unlike_the_inherited) { return unlike_the_inherited; }
int symbol(const char *name) { return *name; }
int beginCall(void) { return 5; }
int duplicateInstance(void) { return 6; }
int invoke(const char *name, ...) { return *name; }
int größe(void) { return 7; }
int dollar$sign(void) { return 8; }
int notify = 9;

int count_up(struct counter *counter);
int count_twice(struct counter *counter) { return count_up(counter), count_up(counter); }
