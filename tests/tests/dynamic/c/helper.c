// Only the plug-in needs this.
#include <stdio.h>

__attribute__((constructor)) static void start(void) { puts("helper starts"); }

unsigned mix(unsigned value) { return value * 2654435761u + 1; }
