// A C++ library: free functions are typed, and objects are handles.
#include <stdexcept>
#include <string>

class Greeter {
  public:
    explicit Greeter(const char *name) : text(std::string("hello, ") + name) {}
    std::string text;
};

struct Size {
    int width, height;
};
enum class Mode { FAST = 1, SMALL = 2 };

static const std::string constructed = std::string(20, 'x');

extern "C" Greeter *greeter_new(const char *name) { return new Greeter(name); }
extern "C" const char *greeter_text(const Greeter &greeter) { return greeter.text.c_str(); }
extern "C" void greeter_delete(Greeter *greeter) { delete greeter; }

int area(Size size, Mode mode) { return size.width * size.height * static_cast<int>(mode); }
std::string by_value(std::string text) { return text + constructed; }

namespace numbers {
int parse(const char *text) {
    try {
        return std::stoi(text);
    } catch (const std::invalid_argument &) {
        return -static_cast<int>(constructed.size());
    }
}
} // namespace numbers
