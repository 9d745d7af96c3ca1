// RTTI, virtual bases and thunks, member pointers, static constructors, thread_local and iostreams.
// @stdin 12 2.5 word
// @compiled
#include <functional>
#include <iomanip>
#include <iostream>
#include <memory>
#include <sstream>
#include <typeinfo>
#include <vector>

struct Announced {
    const char *name;
    explicit Announced(const char *name) : name(name) { std::cout << "+" << name << '\n'; }
    ~Announced() { std::cout << "-" << name << '\n'; }
};

static Announced global("global");
thread_local Announced local_to_thread("thread_local");
thread_local int counter = 5;

struct Base {
    virtual ~Base() = default;
    virtual int value() const { return 1; }
};
struct Left : virtual Base {
    int left = 20;
    int value() const override { return left; }
};
struct Right : virtual Base {
    int right = 300;
    virtual int extra() const { return right; }
};
struct Both : Left, Right {
    int value() const override { return left + right; }
    int extra() const override { return left * right; }
};

int main() {
    static Announced once("static");
    const char *name = local_to_thread.name;
    std::cout << name << ' ' << ++counter << '\n';

    std::vector<std::shared_ptr<Base>> objects{std::make_shared<Base>(), std::make_shared<Left>(),
                                               std::make_shared<Right>(), std::make_shared<Both>()};
    int (Right::*volatile member)() const = &Right::extra;
    std::function<int(const Base &)> value = &Base::value;
    for (const auto &pointer : objects) {
        Base &object = *pointer;
        auto *right = dynamic_cast<Right *>(&object);
        std::cout << typeid(object).name() << ' ' << value(object) << ' ' << (right ? (right->*member)() : 0);
        try {
            std::cout << ' ' << dynamic_cast<Left &>(object).left << '\n';
        } catch (const std::bad_cast &) {
            std::cout << "is no Left\n";
        }
    }

    int whole;
    double real;
    std::string word;
    std::cin >> whole >> real >> word;
    std::ostringstream line;
    line << std::hex << std::showbase << whole << std::setw(12) << std::scientific << std::setprecision(3)
         << real;
    std::cout << line.str() << ' ' << std::quoted(word) << ' ' << std::boolalpha << !(std::cin >> word)
              << std::endl;
}
