// Reports what it was started with.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    for (int i = 0; i < argc; i++) printf("[%s]", argv[i]);
    const char *colour = getenv("COLOUR");
    printf(" %s\n", colour ? colour : "none");
    return argc - 1;
}
