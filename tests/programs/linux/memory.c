// The break, and private and shared mappings.
// @timeout 30
#include "check.h"

#include <sys/mman.h>
#include <sys/syscall.h>

enum { PAGE = 4096, BOTH = PROT_READ | PROT_WRITE };

static char *anonymous(size_t size, int flags) {
    return mmap(NULL, size, BOTH, MAP_ANONYMOUS | flags, -1, 0);
}

static int is_all(const char *bytes, size_t size, char value) {
    return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void program_break(void) {
    char *start = (char *)((syscall(SYS_brk, 0) + PAGE) & -PAGE);
    SHOW((char *)syscall(SYS_brk, start + 100 * PAGE) - start);
    memset(start, 1, 100 * PAGE);
    syscall(SYS_brk, start + PAGE);
    syscall(SYS_brk, start + 100 * PAGE);
    SHOW(is_all(start, PAGE, 1) && is_all(start + PAGE, 99 * PAGE, 0));
    syscall(SYS_brk, start);
}

// Each mapping must start as zeroes and keep its own contents, however its neighbours come and go.
static void churn(void) {
    static char *blocks[32];
    static size_t sizes[32];
    unsigned seed = 1, wrong = 0;
    for (int round = 0; round < 600; round++) {
        seed = seed * 1103515245 + 12345;
        int i = seed >> 16 & 31;
        size_t size = (1 + (seed >> 21) % 12) * PAGE;
        if (!blocks[i]) {
            blocks[i] = anonymous(size, MAP_PRIVATE);
            wrong += !is_all(blocks[i], size, 0);
        } else if (seed >> 31) {
            wrong += !is_all(blocks[i], sizes[i], i + 1) || munmap(blocks[i], sizes[i]);
            blocks[i] = NULL;
            continue;
        } else {
            blocks[i] = mremap(blocks[i], sizes[i], size, MREMAP_MAYMOVE);
            wrong += !is_all(blocks[i], size < sizes[i] ? size : sizes[i], i + 1);
            wrong += size > sizes[i] && !is_all(blocks[i] + sizes[i], size - sizes[i], 0);
        }
        memset(blocks[i], i + 1, sizes[i] = size);
    }
    SHOW(wrong);
}

static void private_mappings(void) {
    char *large = anonymous(64 << 20, MAP_PRIVATE);
    large[(64 << 20) - 1] = large[PAGE] = large[0] = 7;
    SHOW(mmap(large + PAGE, PAGE, BOTH, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == large + PAGE);
    SHOW(large[0] + large[PAGE]);
    SHOW(madvise(large, PAGE, MADV_DONTNEED));
    SHOW(large[0]);
    SHOW(munmap(large + 1, PAGE));
    SHOW(munmap(large, 64 << 20));
    SHOW((long)anonymous(0, MAP_PRIVATE));
    SHOW((long)anonymous(0xf0000000, MAP_PRIVATE));
    SHOW((long)mmap(NULL, PAGE, BOTH, MAP_PRIVATE, 99, 0));

    put_file("private", "original");
    int fd = open("private", O_RDONLY);
    SHOW((long)mmap(NULL, PAGE, BOTH, MAP_SHARED, fd, 0));
    char *copy = mmap(NULL, PAGE, BOTH, MAP_PRIVATE, fd, 0);
    copy[0] = 'O';
    puts(copy);
    munmap(copy, PAGE);
    show_file("private");
}

static void shared_file(void) {
    int fd = open("shared", O_RDWR | O_CREAT, 0600);
    SHOW(ftruncate(fd, 8));
    char *one = mmap(NULL, 3 * PAGE, BOTH, MAP_SHARED, fd, 0);
    memcpy(one, "mapped", 6);
    char *two = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0);
    puts(two);
    one[0] = 'M';
    SHOW(pwrite(fd, "!!", 2, 5));
    printf("%s %s\n", one, two);
    one[1] = 'A';
    show_file("shared");
    SHOW(ftruncate(fd, 3 * PAGE));
    one[2 * PAGE] = 'x';
    SHOW(munmap(one + PAGE, PAGE));
    one[2 * PAGE + 1] = 'y';
    SHOW(msync(one + 2 * PAGE, PAGE, MS_SYNC));
    if (fork() == 0) {
        one[2] = 'P';
        _exit(0);
    }
    show_status(-1, 0);
    puts(two);
    SHOW(munmap(one, 3 * PAGE));
    lseek(fd, 2 * PAGE, SEEK_SET);
    show_read("third page", fd);
}

static void shared_with_children(void) {
    volatile int *words = (int *)anonymous(PAGE, MAP_SHARED);
    for (int child = 0; child < 2; child++) {
        if (fork() == 0) {
            for (int i = 0; i < 100000; i++) {
                __sync_fetch_and_add(words, 1);
            }
            _exit(0);
        }
    }
    // No system call in this loop: the children's stores must arrive all the same.
    while (words[0] != 200000) {
    }
    show_status(-1, 0);
    show_status(-1, 0);
}

int main(void) {
    puts("start");
    program_break();
    churn();
    private_mappings();
    shared_file();
    shared_with_children();
}
