// Destructors, rethrow, nested throws, live registers at landing pads and alloca.
// zig's unwinder loses floating-point registers on MIPS, so under qemu the zig build is wrong.
// @oracle native
// @configs gcc-O2 zig-O2 gcc-O2-be-stripped
// @full gcc-O0 gcc-O3-lto zig-O0 zig-O2-stripped zig-O2-be gcc-O2-dynamic
// @compiled
#include "../test.h"
#include <alloca.h>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

struct Noisy {
    int id;
    ~Noisy() { printf("~%d (%d in flight)\n", id, std::uncaught_exceptions()); }
};

struct Other {
    virtual ~Other() = default;
    int padding = 1;
};

struct Derived : Other, std::runtime_error {
    using runtime_error::runtime_error;
};

NOINLINE static int raise_kind(int kind) {
    if (kind == 0) throw 42;
    if (kind == 1) throw Derived("derived");
    if (kind == 2) throw 2.5;
    if (kind == 3) return std::vector<int>(2).at(HIDE(5));
    if (kind == 4) return std::stoi("not a number");
    return kind;
}

NOINLINE static int descend(int depth, int kind) {
    Noisy guard{depth};
    char *text = static_cast<char *>(alloca(HIDE(16 + depth)));
    sprintf(text, "depth %d", depth);
    try {
        return depth ? descend(depth - 1, kind) + 1 : raise_kind(kind);
    } catch (double value) {
        printf("%s saw %g\n", text, value);
        if (depth < 2) throw;
        return -1;
    }
}

NOINLINE static void keeps_registers(unsigned a, unsigned b, double x) {
    for (int kind = 0; kind < 6; kind++) {
        try {
            a += 3, x *= 1.5;
            b += descend(2, kind);
            a += 1000;
        } catch (int value) {
            b ^= value;
        } catch (const std::runtime_error &error) {
            puts(error.what());
        } catch (const std::out_of_range &) {
            puts("out of range");
        } catch (...) {
            puts("something else");
        }
        printf("%u %u %g\n", a, b, x);
    }
}

struct CatchesWhileUnwinding {
    ~CatchesWhileUnwinding() {
        try {
            raise_kind(0);
        } catch (int value) {
            printf("inner %d\n", value);
        }
    }
};

struct HalfBuilt {
    Noisy first{71};
    int value;
    Noisy second{72};
    HalfBuilt() : value(raise_kind(1)) {}
};

static std::exception_ptr capture() {
    try {
        try {
            CatchesWhileUnwinding guard;
            delete new HalfBuilt;
        } catch (const std::exception &) {
            std::throw_with_nested(std::logic_error("outer"));
        }
    } catch (...) {
        return std::current_exception();
    }
    return nullptr;
}

int main() {
    keeps_registers(HIDE(1), HIDE(2), HIDE(3));
    try {
        std::rethrow_exception(capture());
    } catch (const std::logic_error &outer) {
        try {
            std::rethrow_if_nested(outer);
        } catch (const Derived &inner) {
            printf("%s around %s\n", outer.what(), inner.what());
        }
    }
    int total = 0;
    for (int i = 0; i < 3000; i++) {
        try {
            raise_kind(HIDE(i % 2 * 9));
        } catch (int value) {
            total += value + i;
        }
    }
    printf("%d\n", total);
}
