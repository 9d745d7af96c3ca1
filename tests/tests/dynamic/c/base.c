// The library at the bottom: it has versions, and symbols that others override or copy.
#include <stdio.h>

int counter = 10;
const char *const words[] = {"copied", "constants"};
__thread int general_tls = 7;
__attribute__((tls_model("initial-exec"))) __thread int fixed_tls = 8;
static __thread int local_tls = 9;

__attribute__((constructor)) static void start(void) { puts("base starts"); }
__attribute__((destructor)) static void stop(void) { puts("base stops"); }

const char *by_program(void) { return "base"; }
const char *by_middle(void) { return "base"; }
const char *weak_first(void) { return "strong in base"; }
__attribute__((visibility("protected"), noinline)) const char *kept(void) { return "base"; }

int old_answer(void) { return 1; }
int new_answer(void) { return 2; }
__asm__(".symver old_answer, answer@OLD");
__asm__(".symver new_answer, answer@@NEW");

int increment(void) { return ++counter; }
int (*address_of_increment(void))(void) { return increment; }
static int twice(int value) { return 2 * value; }
int (*const table[])(int) = {twice};

int sum_of_tls(void) { return general_tls++ + fixed_tls++ + local_tls++; }

void report_from_base(void) { printf("base sees %s, %s, %s\n", by_program(), by_middle(), kept()); }
