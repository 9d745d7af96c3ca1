// Opened with dlopen. It uses the program, a library of its own, and one that is opened before it.
#include <stdio.h>

unsigned mix(unsigned value);
int from_program(void);
int from_provider(void);

int calls;
static __thread int plugin_tls = 40;

__attribute__((constructor)) static void start(void) { printf("plugin starts with %d\n", calls); }

__attribute__((noinline)) const char *by_program(void) { return "plugin"; }

const char *who(void) { return by_program(); }

unsigned churn(int rounds) {
    unsigned value = from_provider() + plugin_tls++;
    for (calls++; rounds > 0; rounds--) {
        value = mix(value) + from_program();
    }
    return value;
}
