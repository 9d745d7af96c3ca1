// Exceptions cross between this program, its library, libstdc++ and libc.
#include "errors.h"
#include <cstdlib>
#include <iostream>
#include <vector>

static void report(const std::function<void()> &work) {
    try {
        Witness witness{"the program"};
        work();
    } catch (const Refusal &refusal) {
        std::cout << refusal.what() << " with " << refusal.code << std::endl;
    } catch (const std::exception &other) {
        std::cout << other.what() << std::endl;
    }
}

int main() {
    report([] { refuse(1); });
    report([] { pass_through([] { throw Refusal(2); }); });
    report([] { pass_through([] { (void)std::vector<int>(3).at(5); }); });
    report([] {
        int numbers[] = {2, 1};
        std::qsort(numbers, 2, sizeof(int), [](const void *, const void *) { return refuse(3), 0; });
    });
    std::cout << code_of([] { throw Refusal(4); }) << ' ' << 2.5 << std::endl;
}
