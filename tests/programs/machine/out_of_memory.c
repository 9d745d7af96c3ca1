// @configs zig-O2 gcc-O2
// @oracle stated
// @stdout too much at once: refused
// @stdout a little afterwards: granted
#include <stdio.h>
#include <stdlib.h>

static void report(const char *what, size_t size) {
    void *volatile block = malloc(size);
    printf("%s: %s\n", what, block ? "granted" : "refused");
}

int main(void) {
    report("too much at once", 0x7ff00000);
    report("a little afterwards", 1 << 20);
}
