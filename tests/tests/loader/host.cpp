// Opens each library that it is given, in turn, at what will be the same address.
#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <stdexcept>

template <typename Result, typename... Arguments>
static Result call(void *library, const char *name, Arguments... arguments) {
    return ((Result (*)(Arguments...))dlsym(library, name))(arguments...);
}

static unsigned step(unsigned value) { return value / 3; }

static void through(void (*function)(int), int value) {
    function(value);
    std::abort();
}

static void fail() { throw std::range_error("from the program"); }

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], i % 2 ? RTLD_LAZY : RTLD_NOW);
        if (!library) return std::puts(dlerror());
        std::printf("%x\n", call<unsigned>(library, "work", 1000000, step));
        for (int mode : {FE_UPWARD, FE_TONEAREST}) {
            std::fesetround(mode);
            std::feclearexcept(FE_ALL_EXCEPT);
            double third = call<double>(library, "divide", 1.0, 3.0);
            std::printf("%a %d\n", third, std::fetestexcept(FE_ALL_EXCEPT) == FE_INEXACT);
        }
        std::printf("%d\n", call<int>(library, "jump", i, through));
        for (auto thrower : {(void (*)()) nullptr, fail, (void (*)())dlsym(library, "fail")}) {
            std::printf("%d\n", call<int>(library, "attempt", thrower, i));
            try {
                if (thrower) call<int>(library, "pass", thrower, i);
            } catch (const std::exception &error) {
                std::printf("%s %d\n", error.what(), i);
            }
        }
        int spawned = call<int>(library, "spawn", 20 + i);
        if (spawned < 0) return -spawned;
        std::printf("%d %d\n", spawned, dlclose(library));
    }
}
