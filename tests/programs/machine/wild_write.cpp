// C++ names are demangled.
// @configs gcc-O2
// @full gcc-O0 gcc-Os-be zig-O2
// @status 139
// @stderr dev.nestedvm.MemoryFault: address 0xdeadbee0 is outside guest memory
// @stderr shapes::Box<int>::put(
namespace shapes {
template <class T> struct Box {
    T content;
    __attribute__((noinline)) void put(T value) { content = value; }
};
} // namespace shapes

shapes::Box<int> *volatile box = reinterpret_cast<shapes::Box<int> *>(0xdeadbee0);

int main(int argc, char **) { box->put(argc); }
