// Prints each return address and landing pad that the C++ library's own reader of the tables finds.
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

extern "C" void __real__Unwind_SetIP(_Unwind_Context *context, uintptr_t pad);

extern "C" void __wrap__Unwind_SetIP(_Unwind_Context *context, uintptr_t pad) {
  printf("%x %x\n", (unsigned)_Unwind_GetIP(context), (unsigned)pad);
  __real__Unwind_SetIP(context, pad);
}

static volatile int destroyed;

struct Guard {
  ~Guard() { destroyed = destroyed + 1; }
};

__attribute__((noinline)) static void descend(int depth) {
  Guard guard;
  if (depth == 0)
    throw depth;
  descend(depth - 1);
}

int main(int argc, char **) {
  try {
    descend(argc);
  } catch (int) {
    return 0;
  }
  return 1;
}
