// A library that host.cpp opens: work, calls both ways, and every kind of non-local control.
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT extern "C" __attribute__((noinline))

static int constructed;
static thread_local int own = 5;
static std::jmp_buf place;

__attribute__((constructor)) static void construct() { constructed = VARIANT; }

KEPT unsigned mix(unsigned hash, unsigned value) {
    switch (value % 7) {
    case 0: return hash * 31 + 1;
    case 1: return hash ^ value;
    case 2: return hash + (value << 3);
    case 3: return hash - value * VARIANT;
    case 4: return hash >> 1;
    default: return ~hash;
    }
}

KEPT unsigned work(int rounds, unsigned (*step)(unsigned)) {
    unsigned hash = constructed + own++;
    for (int i = 0; i < rounds; i++) hash = mix(hash, i % 1000 ? i : step(hash));
    return hash;
}

KEPT double divide(double a, double b) { return a / b; }

KEPT void leave(int value) { std::longjmp(place, value); }

// The jump comes from this frame, from one of the library's, and from one of the program's.
KEPT int jump(int kept, void (*through)(void (*)(int), int)) {
    switch (setjmp(place)) {
    case 0: std::longjmp(place, 1);
    case 1: leave(2); return -1;
    case 2: through(leave, 3); return -1;
    default: return kept * 3;
    }
}

struct Note {
    const char *text;
    ~Note() { std::puts(text); }
};

KEPT int pass(void (*call)(), int kept) {
    Note note{"unwound"};
    call();
    return kept;
}

KEPT void fail() { throw std::runtime_error("from the library"); }

KEPT int attempt(void (*call)(), int kept) {
    try {
        if (!call) throw std::logic_error("from this frame");
        return pass(call, kept);
    } catch (const std::exception &error) {
        return kept + (int)std::strlen(error.what());
    }
}

KEPT int spawn(int kept) {
    std::fflush(stdout);
    if (fork() == 0) return -kept;
    int status;
    wait(&status);
    return WEXITSTATUS(status) + kept;
}
