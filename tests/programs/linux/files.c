// Reading, writing, seeking and descriptors.
// @timeout 30
#include "check.h"

#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

static long long size_of(int fd) {
    struct stat status;
    return fstat(fd, &status) < 0 ? -1 : status.st_size;
}

static void positions(void) {
    char text[8] = "";
    int fd = open("data", O_RDWR | O_CREAT | O_EXCL, 0644);
    TRY(open("data", O_RDWR | O_CREAT | O_EXCL, 0644));
    SHOW(write(fd, "0123456789", 10));
    SHOW(lseek(fd, -3, SEEK_END));
    show_read("tail", fd);
    show_read("end", fd);
    SHOW(lseek(fd, -11, SEEK_CUR));
    SHOW(pwrite(fd, "ab", 2, 12));
    SHOW(pread(fd, text, 4, 8));
    SHOW(lseek(fd, 0, SEEK_CUR));
    show_file("data");
    SHOW(ftruncate(fd, 4));
    SHOW(ftruncate(fd, 6));
    SHOW(lseek(fd, 0, SEEK_CUR));
    SHOW(fsync(fd));
    SHOW(fdatasync(fd));
    show_file("data");
    SHOW(posix_fallocate(fd, 0, 100));
    SHOW(size_of(fd));
    SHOW(truncate("data", 2));

    int appender = open("data", O_WRONLY | O_APPEND);
    SHOW(write(appender, "x", 1));
    SHOW(pwrite(fd, "yy", 2, 3));
    SHOW(write(appender, "z", 1));
    SHOW(lseek(appender, 0, SEEK_CUR));
    SHOW(read(appender, text, 1));
    show_file("data");
    SHOW(write(open("data", O_RDONLY), "x", 1));
    SHOW(size_of(open("data", O_WRONLY | O_TRUNC)));
}

static void past_four_gigabytes(void) {
    int fd = open("sparse", O_RDWR | O_CREAT, 0600);
    SHOW(pwrite(fd, "far", 3, 5LL << 30));
    SHOW(size_of(fd));
    SHOW(lseek(fd, (5LL << 30) - 1, SEEK_SET));
    show_read("far", fd);
    SHOW(ftruncate(fd, (4LL << 30) + 1));
    SHOW(size_of(fd));
    unlink("sparse");
}

static void unlinked_and_renamed(void) {
    struct stat before, after;
    int fd = open("gone", O_RDWR | O_CREAT, 0600);
    stat("gone", &before);
    SHOW(rename("gone", "moved"));
    SHOW(fchmod(fd, 0640));
    stat("moved", &after);
    SHOW(after.st_mode);
    SHOW(unlink("moved"));
    put_file("moved", "another file");
    SHOW(write(fd, "still here", 10));
    SHOW(fchmod(fd, 0600));
    fstat(fd, &after);
    SHOW(after.st_ino == before.st_ino);
    SHOW(after.st_nlink);
    SHOW(after.st_size);
    SHOW(after.st_mode);
    lseek(fd, 0, SEEK_SET);
    show_read("unlinked", fd);
}

static void descriptors(void) {
    put_file("shared", "abcdef");
    int fd = open("shared", O_RDONLY | O_CLOEXEC);
    SHOW(dup2(fd, 40));
    SHOW(dup3(fd, 41, O_CLOEXEC));
    SHOW(dup3(41, 41, 0));
    SHOW(fcntl(fd, F_DUPFD, 40));
    SHOW(fcntl(fd, F_GETFD));
    SHOW(fcntl(40, F_GETFD));
    SHOW(fcntl(41, F_GETFD));
    SHOW(fcntl(40, F_SETFL, O_NONBLOCK));
    SHOW(fcntl(fd, F_GETFL) & (O_NONBLOCK | O_ACCMODE));
    lseek(40, 4, SEEK_SET);
    show_read("through a copy", 41);
    show_file("/dev/fd/40");
    SHOW(close(40));
    SHOW(close(40));
    SHOW(dup2(40, 41));
    SHOW(isatty(fd));
    SHOW(isatty(1));
}

static void vectors(void) {
    static char big[3][200000];
    char first[3], second[10];
    int fd = open("vector", O_RDWR | O_CREAT, 0600);
    SHOW(writev(fd, (struct iovec[]){{"ab", 2}, {NULL, 0}, {"cde", 3}}, 3));
    SHOW(preadv(fd, (struct iovec[]){{first, 3}, {second, 10}}, 2, 1));
    printf("%.3s %.1s\n", first, second);
    memset(big[0], 'p', sizeof big[0]);
    memset(big[1], 'q', sizeof big[0]);
    SHOW(pwritev(fd, (struct iovec[]){{big[0], 200000}, {big[1], 200000}}, 2, 5));
    SHOW(readv(fd, (struct iovec[]){{big[1], 200000}, {big[2], 200000}, {first, 3}}, 3));
    printf("%c %c\n", big[1][199999], big[2][0]);
    off_t offset = 3;
    SHOW(sendfile(open("copy", O_WRONLY | O_CREAT, 0600), fd, &offset, 4));
    SHOW(offset);
    show_file("copy");
}

static void devices_and_bad_pointers(void) {
    char *volatile bad = (char *)16;
    char text[4] = "abc";
    int fd = open("shared", O_RDWR);
    SHOW(read(fd, bad, 1));
    SHOW(write(fd, bad, 1));
    SHOW(open(bad, O_RDONLY));
    SHOW(lseek(fd, 0, SEEK_CUR));
    show_file("/dev/null");
    SHOW(write(open("/dev/null", O_WRONLY | O_CREAT | O_TRUNC, 0666), text, 3));
    SHOW(write(open("/dev/full", O_WRONLY), text, 3));
    SHOW(read(open("/dev/zero", O_RDONLY), text, 2));
    SHOW(text[0] + text[2]);
    SHOW(read(open("/dev/urandom", O_RDONLY), text, 4));
    fd = memfd_create("scratch", 0);
    SHOW(pwrite(fd, "m", 1, 2));
    show_read("in memory", fd);
    FILE *temporary = tmpfile();
    SHOW(fputs("text", temporary) >= 0 && fflush(temporary) == 0);
    SHOW(size_of(fileno(temporary)));
}

int main(void) {
    positions();
    past_four_gigabytes();
    unlinked_and_renamed();
    descriptors();
    vectors();
    devices_and_bad_pointers();
}
