// Directories, links, renaming, modes and times, and the errors of each.
// @timeout 30
// @env LC_ALL=C
// @configs gcc-O2 zig-O2-be
#include "check.h"

#include <dirent.h>
#include <sys/statvfs.h>

static void list(const char *path) {
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        printf("%s:%d ", entries[i]->d_name, entries[i]->d_type);
    }
    show(path, count);
}

static void describe(const char *path) {
    struct stat status;
    if (show(path, lstat(path, &status)) == 0) {
        int directory = S_ISDIR(status.st_mode);
        printf("  mode %o, %d links, %lld bytes, mine %d\n", status.st_mode,
               directory ? 0 : (int)status.st_nlink, directory ? 0 : (long long)status.st_size,
               status.st_uid == getuid());
    }
}

static void show_link(const char *path) {
    char target[100] = "";
    show(path, readlink(path, target, sizeof target));
    puts(target);
}

static void resolution(void) {
    mkdir("a", 0777);
    mkdir("a/b/", 0700);
    put_file("a/file", "text");
    symlink("a/b", "deep");
    symlink("loop", "loop");
    symlink("a/new", "dangling");
    const char *paths[] = {"",         "a//./b/.",  "deep/../file", "deep",      "deep/", "a/file/",
                           "a/file/x", "a/file/..", "none/x",       "none/../a", "loop",  "loop/x"};
    for (unsigned i = 0; i < sizeof paths / sizeof *paths; i++) {
        describe(paths[i]);
    }
    char long_name[300] = "";
    memset(long_name, 'n', 299);
    TRY(open(long_name, O_RDONLY));
    TRY(open("loop", O_RDONLY));
    TRY(open("deep", O_RDONLY | O_NOFOLLOW));
    TRY(open("a", O_WRONLY));
    TRY(open("a/file", O_RDONLY | O_DIRECTORY));
    TRY(open("fresh/", O_WRONLY | O_CREAT, 0666));
    TRY(open("dangling", O_WRONLY | O_CREAT | O_EXCL, 0666));
    TRY(open("dangling", O_RDONLY | O_CREAT, 0666));
    show_file("a");
    show_link("deep");
    show_link("a/file");
    list("a");
}

static void changes(void) {
    SHOW(mkdir("a", 0777));
    SHOW(mkdir("none/x", 0777));
    SHOW(rmdir("a"));
    SHOW(rmdir("a/file"));
    SHOW(rmdir("a/b/."));
    SHOW(rmdir("deep"));
    SHOW(unlink("a/b"));
    SHOW(unlink("deep/"));
    SHOW(link("a/file", "hard"));
    SHOW(link("a/file", "hard"));
    SHOW(link("a", "hard-directory"));
    describe("hard");
    SHOW(rename("hard", "a/file"));
    SHOW(rename("hard", "a"));
    SHOW(rename("a/b", "hard"));
    SHOW(rename("a", "a/b/c"));
    SHOW(rename("none", "x"));
    mkdir("empty", 0777);
    SHOW(rename("empty", "a"));
    SHOW(rename("a/b", "empty"));
    SHOW(rename("a/new", "hard"));
    describe("a/file");
    list(".");
}

static void relative(void) {
    char before[500], after[500];
    int directory = open("a", O_RDONLY | O_DIRECTORY);
    SHOW(getcwd(before, sizeof before) != NULL);
    SHOW(mkdirat(directory, "inner", 0777));
    SHOW(symlinkat("inner", directory, "way"));
    SHOW(chdir("a/way"));
    SHOW(rename("../../a", "../../renamed"));
    puts(getcwd(after, sizeof after) + strlen(before));
    show_read("file", openat(directory, "file", O_RDONLY));
    SHOW(renameat(directory, "file", AT_FDCWD, "here"));
    SHOW(faccessat(directory, "way/here", R_OK | W_OK, 0));
    SHOW(access("here", X_OK));
    TRY(openat(open("here", O_RDONLY), "x", O_RDONLY));
    SHOW(unlinkat(directory, "way", 0));
    SHOW(unlinkat(directory, "inner", AT_REMOVEDIR));
    SHOW(fsync(directory));
    SHOW(fchdir(directory));
    SHOW(chdir(".."));
    SHOW(strcmp(getcwd(after, sizeof after), before));
    SHOW(getcwd(after, 2) == NULL);
}

static void metadata(void) {
    struct stat status;
    struct statvfs store;
    SHOW(umask(0));
    put_file("open", "");
    SHOW(mkdir("sticky", 01777));
    SHOW(umask(077));
    put_file("closed", "");
    describe("open");
    describe("sticky");
    describe("closed");
    SHOW(chmod("closed", 04751));
    describe("closed");
    SHOW(chown("open", getuid(), -1));
    SHOW(utimensat(AT_FDCWD, "open", (struct timespec[]){{1000, 5000}, {2000000000, 123456000}}, 0));
    SHOW(futimens(open("open", O_RDONLY), (struct timespec[]){{3000, 0}, {0, UTIME_OMIT}}));
    stat("open", &status);
    SHOW(status.st_atim.tv_sec);
    SHOW(status.st_mtim.tv_sec);
    SHOW(status.st_mtim.tv_nsec);
    SHOW(utimensat(AT_FDCWD, "loop", (struct timespec[]){{1, 0}, {2, 0}}, AT_SYMLINK_NOFOLLOW));
    lstat("loop", &status);
    SHOW(status.st_mtim.tv_sec);
    SHOW(statvfs(".", &store));
    SHOW(store.f_blocks > store.f_bavail && store.f_bavail > 0 && store.f_namemax == 255);
}

static void names_are_bytes(void) {
    mkdir("names", 0777);
    put_file("names/caf\xc3\xa9", "utf-8");
    put_file("names/caf\xe9 +%41?\\", "latin-1");
    symlink("../names/caf\xe9 +%41?\\", "names/\xff");
    show_link("names/\xff");
    show_file("names/\xff");
    list("names");
}

static void long_directory(void) {
    char name[100];
    mkdir("many", 0777);
    for (int i = 0; i < 500; i++) {
        sprintf(name, "many/%080d", i);
        put_file(name, "");
    }
    int removed = 0;
    DIR *directory = opendir("many");
    for (struct dirent *entry; (entry = readdir(directory));) {
        removed += unlinkat(dirfd(directory), entry->d_name, 0) == 0;
    }
    SHOW(removed);
    rewinddir(directory);
    SHOW(readdir(directory) && readdir(directory) && !readdir(directory));
}

int main(void) {
    umask(022);
    resolution();
    changes();
    relative();
    metadata();
    names_are_bytes();
    long_directory();
}
