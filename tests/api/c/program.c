/* An ordinary program, which never uses malloc itself. */
#include <unistd.h>

int initialised, ran_main;

__attribute__((constructor)) static void initialise(void) { initialised = 42; }

__attribute__((noinline)) double weigh(float weight, long long count, const char *unit) {
    return weight * (double)count + *unit;
}

int main(int argc, char **argv) {
    ran_main = 1;
    return write(1, "main", 4) + initialised + (weigh(1, argc, argv[0]) < 0);
}
