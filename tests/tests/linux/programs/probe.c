// Does what each argument says, such as "rename /a /b", and prints a line: a value, "ok" or an errno.
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static char answer[4096];
static const char *verb, *first, *second;

// What the last "open" gave. Relative paths start here.
static int held = AT_FDCWD;
static char *mapped;

static int is(const char *name) { return strcmp(verb, name) == 0; }

static int tell(int value) { return sprintf(answer, "%d", value); }

static int read_from(int fd) {
    int count = fd < 0 ? -1 : read(fd, answer, sizeof answer - 1);
    if (count >= 0) answer[count] = 0;
    return count;
}

static int write_to(int fd, const char *text) {
    return fd < 0 ? -1 : write(fd, text, strlen(text)) < 0 ? -1 : close(fd);
}

static int hold(int fd) { return fd < 0 ? -1 : (held = fd); }

static int list(void) {
    struct dirent **entries;
    int count = scandir(first, &entries, NULL, alphasort);
    answer[0] = 0;
    for (int i = 2; i < count; i++) strcat(strcat(answer, i > 2 ? " " : ""), entries[i]->d_name);
    return count;
}

static int map(void) {
    mapped = mmap(NULL, 100, PROT_READ | PROT_WRITE, MAP_SHARED, held, 0);
    return mapped == MAP_FAILED ? -1 : 0;
}

static int files(void) {
    struct stat status;
    if (is("read")) return read_from(openat(held, first, O_RDONLY));
    if (is("write")) return write_to(openat(held, first, O_WRONLY | O_CREAT | O_TRUNC, 0644), second);
    if (is("append")) return write_to(openat(held, first, O_RDWR | O_APPEND), second);
    if (is("open")) return hold(open(first, *second ? O_RDWR : O_RDONLY));
    if (is("size")) return fstatat(held, first, &status, 0) < 0 ? -1 : tell(status.st_size);
    if (is("inode")) return stat(first, &status) < 0 ? -1 : tell(status.st_ino);
    if (is("mode")) return stat(first, &status) < 0 ? -1 : sprintf(answer, "%o", status.st_mode & 07777);
    if (is("list")) return list();
    if (is("chdir")) return chdir(first);
    if (is("mkdir")) return mkdir(first, 0755);
    if (is("mkfifo")) return mkfifo(first, 0644);
    if (is("remove")) return remove(first);
    if (is("rename")) return rename(first, second);
    if (is("link")) return linkat(AT_FDCWD, first, AT_FDCWD, second, AT_SYMLINK_FOLLOW);
    if (is("symlink")) return symlink(first, second);
    if (is("chmod"))
        return *second ? chmod(first, strtol(second, NULL, 8)) : fchmod(held, strtol(first, NULL, 8));
    if (is("chown")) return chown(first, getuid() + 1, -1);
    if (is("touch")) return utimensat(held, first, NULL, 0);
    if (is("truncate")) return truncate(first, 0);
    if (is("flock")) return flock(held, LOCK_EX | LOCK_NB);
    if (is("lock")) return lockf(held, F_TLOCK, 0);
    if (is("map")) return map();
    if (is("store")) return *strcpy(mapped, first);
    if (is("load")) return sprintf(answer, "%s", mapped);
    fprintf(stderr, "no such verb: %s\n", verb);
    exit(2);
}

static int network(int type) {
    struct addrinfo *found;
    if (getaddrinfo(first, second, &(struct addrinfo){.ai_family = AF_INET}, &found) != 0)
        return sprintf(answer, "unknown");
    if (is("resolve"))
        return getnameinfo(found->ai_addr, found->ai_addrlen, answer, 100, NULL, 0, NI_NUMERICHOST);
    int fd = socket(AF_INET, type, 0);
    if (fd < 0) return -1;
    if (is("send")) return sendto(fd, "datagram", 8, 0, found->ai_addr, found->ai_addrlen);
    if (is("connect"))
        return connect(fd, found->ai_addr, found->ai_addrlen) < 0 ? -1 : write_to(fd, "stream");
    return bind(fd, found->ai_addr, found->ai_addrlen) < 0 ? -1 : listen(fd, 5);
}

static int connect_to_path(void) {
    struct sockaddr_un address = {AF_UNIX};
    strncpy(address.sun_path, first, sizeof address.sun_path - 1);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof address);
}

static void *idle(void *unused) {
    for (;;) pause();
}

static int take_one(void) {
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    if (strcmp(first, "descriptors") == 0) return dup(0);
    if (strcmp(first, "megabytes") == 0) return (mapped = malloc(1 << 20)) ? 0 : -1;
    if (strcmp(first, "threads") == 0) return (errno = pthread_create(&thread, &small, idle, NULL)) ? -1 : 0;
    pid_t child = fork();
    return child == 0 ? (long)idle(NULL) : child;
}

static int exhaust(void) {
    int count = 0;
    while (take_one() >= 0) count++;
    return sprintf(answer, "%d %s", count, strerrorname_np(errno));
}

static int run(void) {
    pid_t child;
    int status;
    if ((errno = posix_spawn(&child, first, NULL, NULL, (char *[]){"child", (char *)second, NULL}, environ)))
        return -1;
    return waitpid(child, &status, 0) < 0 ? -1 : tell(status);
}

static void leave(int signal) { _exit(signal + 40); }

static int act(void) {
    if (is("connect") || is("listen") || is("resolve")) return network(SOCK_STREAM);
    if (is("send")) return network(SOCK_DGRAM);
    if (is("unix")) return connect_to_path();
    if (is("exhaust")) return exhaust();
    if (is("run")) return run();
    if (is("env")) return sprintf(answer, "%s", getenv(first) ? getenv(first) : "unset");
    if (is("input")) return read_from(0);
    if (is("terminal")) return tell(isatty(1));
    if (is("wait")) return getchar() == EOF ? -1 : 0;
    if (is("kill")) return kill(atoi(first), atoi(second));
    if (is("handle")) return signal(atoi(first), leave) == SIG_ERR ? -1 : 0;
    if (is("alarm")) return alarm(atoi(first));
    if (is("exit")) exit(atoi(first));
    if (is("crash")) return *(volatile char *)mapped;
    while (is("count")) putchar('.'), fflush(stdout);
    while (is("repeat-read")) puts(read_from(held = open(first, O_RDONLY)) > 0 ? answer : ""), close(held);
    while (is("repeat-swap"))
        rename(first, "/data/spare"), rename(second, first), rename("/data/spare", second);
    if (is("spin"))
        for (;;) __asm__ volatile("");
    return files();
}

int main(int count, char **arguments) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < count; i++) {
        verb = strtok(arguments[i], " ");
        first = strtok(NULL, " ") ?: "";
        second = strtok(NULL, "") ?: "";
        strcpy(answer, "ok");
        puts(act() < 0 ? strerrorname_np(errno) : answer);
    }
}
