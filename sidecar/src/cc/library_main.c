/* Lets a library link as an executable. Java runs libc's start-up and stops before main. */
#include <stdlib.h>
#include <unistd.h>

/* Java allocates through these, whether or not the library does. */
static void *(*volatile allocate)(size_t) = malloc;
static void (*volatile release)(void *) = free;

__attribute__((weak)) int main(void) {
    static const char message[] = "This is a library: call it from Java.\n";
    release(allocate(1));
    return write(2, message, sizeof message - 1) < 0 ? 2 : 1;
}
