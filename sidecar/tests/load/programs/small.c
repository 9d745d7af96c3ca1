// A few kilobytes with one of everything that the loader and the translator look for. It is never run.
volatile int input;
volatile double real;

static void release(int *value) { input = *value; }

__attribute__((noinline)) static int twice(int value) { return value * 2 + input; }

int (*volatile operation)(int) = twice;

__attribute__((noinline)) static int choose(int value) {
    switch (value) {
    case 0: return input / value;
    case 1: return twice(input) + 1;
    case 2: return choose(input) ^ choose(input);
    case 3: return real < 1 ? (int)(real * real) : input >> 3;
    case 4: return (long long)input * input >> 40;
    default: return operation(value);
    }
}

void __gcc_personality_v0(void) {}

void _Unwind_Resume(void) { __builtin_trap(); }

void begin(void) {
    __attribute__((cleanup(release))) int total = 0;
    char *scratch = __builtin_alloca(input);
    for (int i = 0; i < input; i++) total += scratch[i & input] = operation(choose(i));
    __asm__ volatile("li $2, 4001\n\tsyscall" : : "r"(scratch) : "$2", "memory");
}
