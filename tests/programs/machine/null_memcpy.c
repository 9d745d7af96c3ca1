// The runtime's own memcpy faults as the C one does.
// @configs zig-O2
// @full gcc-O0 gcc-Os-be zig-O3-be
// @status 139
// @stderr dev.nestedvm.NullPointerFault
// @stderr .main(
#include <string.h>

char *volatile nowhere;
volatile size_t size = 1000;
char buffer[1000];

int main(void) {
    memcpy(buffer, nowhere, size);
    return buffer[size / 2];
}
