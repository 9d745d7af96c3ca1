// An exception that nothing catches reaches the terminate handler.
// @status 9
// @compiled
#include "../test.h"
#include <exception>

NOINLINE static void fail() { throw 1; }

int main() {
    std::set_terminate([] {
        puts("terminate");
        exit(9);
    });
    try {
        fail();
    } catch (const char *) {
        puts("the wrong handler");
    }
}
