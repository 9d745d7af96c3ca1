// The tests know these line numbers.
namespace shapes {
struct Square {
    volatile int side;
    __attribute__((always_inline)) int width() { return side; }
};

__attribute__((noinline)) int area(Square *square) { return square->width() * 3; }
} // namespace shapes

shapes::Square *volatile missing;

int main() { return shapes::area(missing) + 1; }
