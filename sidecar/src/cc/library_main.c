/* Lets a library link as an executable. Java runs libc's start-up and stops before main. */
#include <stdio.h>
#include <stdlib.h>

/* Java calls these, whether or not the library does. */
static void *const volatile used_by_java[] = {malloc, free, fflush};

__attribute__((weak)) int main(void) {
    fputs("This is a library: call it from Java.\n", stderr);
    return used_by_java[0] != NULL;
}
