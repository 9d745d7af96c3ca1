// What the C++ program and its library share.
#include <cstdio>
#include <functional>
#include <stdexcept>

struct Refusal : std::runtime_error {
    Refusal(int code) : std::runtime_error("refused"), code(code) {}
    int code;
};

struct Witness {
    const char *place;
    ~Witness() { std::printf("left %s\n", place); }
};

void refuse(int code);
void pass_through(const std::function<void()> &work);
int code_of(const std::function<void()> &work);
