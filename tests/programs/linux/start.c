// What a process is given at its start, its standard streams, clocks and randomness.
// @timeout 30
// @configs gcc-O2 zig-O2 zig-O2-pie
// @args first second
// @env GREETING=hello
// @stdin one line
// @stdin and another
// @status 7
#include "check.h"

#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/utsname.h>

static __thread int thread_local_value = 42;

static __attribute__((noinline)) int recurse(int depth) {
    volatile int kept = depth;
    return depth == 0 ? 0 : recurse(depth - 1) + (kept == depth);
}

static long long nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int count, char **arguments) {
    printf("%d %s %s %s %d\n", count, arguments[1], arguments[2], getenv("GREETING"), thread_local_value);
    SHOW(getauxval(AT_PAGESZ));
    SHOW(getauxval(AT_RANDOM) != 0);
    SHOW(lseek(0, 4, SEEK_SET));
    show_read("input", 0);
    show_read("end of input", 0);

    struct utsname names;
    uname(&names);
    printf("%s %s\n", names.sysname, names.machine);
    SHOW(syscall(4999));

    long long start = nanoseconds(CLOCK_MONOTONIC), used = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    nap(20);
    SHOW(nanoseconds(CLOCK_MONOTONIC) - start >= 20000000);
    SHOW(nanoseconds(CLOCK_PROCESS_CPUTIME_ID) > used);
    SHOW(llabs(nanoseconds(CLOCK_REALTIME) / 1000000000 - time(NULL)) < 5 && time(NULL) > 1700000000);
    SHOW(nanosleep(&(struct timespec){0, 1000000000}, NULL));

    char one[16], two[16];
    SHOW(getrandom(one, sizeof one, 0) + getrandom(two, sizeof two, 0));
    SHOW(memcmp(one, two, sizeof one) != 0);

    SHOW(recurse(150000));

    SHOW(setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, 20}));
    while (dup(0) >= 0) {
    }
    SHOW(open("never", O_WRONLY | O_CREAT, 0600));
    SHOW(access("never", F_OK));
    return 7;
}
