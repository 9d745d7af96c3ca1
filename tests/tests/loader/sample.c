/* A program and a library: it reports its arguments, crashes, or executes another file. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int calls;

double scale(double value, int by) {
    calls++;
    return value * by;
}

int length(const char *text) { return (int)strlen(text); }

__attribute__((noinline)) int read_from(volatile int *pointer) { return *pointer; }

#ifdef WITH_IMPORT
NESTEDVM_IMPORT(int ask(int times, const char *question));
int relay(int times) { return ask(times, "why") + 1; }
#endif

int main(int argc, char **argv) {
    if (argc > 2 && strcmp(argv[1], "exec") == 0) {
        execv(argv[2], argv + 2);
        return 127;
    } else if (argc == 2 && strcmp(argv[1], "crash") == 0) {
        return read_from((int *)argv[2]) + 1;
    }
    printf("%s %d\n", argv[0], argc);
    return 7;
}
