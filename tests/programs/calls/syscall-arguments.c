// A system call's fifth and later arguments are on the stack, where no instruction is seen to read them.
// @compiled
#define _GNU_SOURCE
#include "../test.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    int file = open("data", O_RDWR | O_CREAT, 0600);
    char text[8] = "";
    printf("%d\n", (int)pwrite(file, "far away", 8, 8192));
    printf("%d %s\n", (int)pread(file, text, 4, 8196), text);
    printf("%.8s\n", (char *)mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, file, 8192));
    printf("%.3s\n", (char *)syscall(SYS_mmap2, 0, 4096, PROT_READ, MAP_PRIVATE, file, 2));
    printf("%lld\n", (long long)lseek(file, -3, SEEK_END));
}
