// Throws, lets exceptions pass, and catches.
#include "errors.h"

void refuse(int code) {
    Witness witness{"the thrower"};
    throw Refusal(code);
}

void pass_through(const std::function<void()> &work) {
    Witness witness{"the library"};
    work();
}

int code_of(const std::function<void()> &work) {
    try {
        work();
        return 0;
    } catch (const Refusal &refusal) {
        return refusal.code;
    }
}
