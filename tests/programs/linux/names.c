// Open files and directories keep their identity when names change, and links keep their text.
#include "check.h"

static void show_link(const char *text) {
    char read[50] = "";
    unlink("link");
    if (symlink(text, "link") == 0 && readlink("link", read, sizeof read - 1) > 0) puts(read);
}

int main(void) {
    struct stat status;
    char path[4096];
    show_link("folder/");
    show_link("../a/b/");
    show_link("/tmp/");
    show_link("/");
    show_link("caf\xe9/");

    put_file("plain", "");
    show_link("plain/");
    TRY(open("link", O_RDONLY));

    mkdir("gone", 0777);
    int gone = open("gone", O_RDONLY);
    SHOW(rmdir("gone") + mkdir("gone", 0777));
    SHOW(openat(gone, "file", O_WRONLY | O_CREAT, 0666));
    SHOW(chdir("gone") + rmdir("../gone"));
    SHOW(getcwd(path, sizeof path) ? 0 : -1);
    SHOW(chdir(".."));

    SHOW(mkdir("real", 0777) + mkdir("real/inner", 0777) + symlink("real", "via"));
    int file = open("via/file", O_RDWR | O_CREAT, 0644), inner = open("via/inner", O_RDONLY);
    SHOW(rename("real/file", "real/renamed"));
    SHOW(fchmod(file, 0600));
    SHOW(unlink("via"));
    TRY(openat(inner, "file", O_WRONLY | O_CREAT, 0666));

    umask(0);
    SHOW(chmod("real", 02777) + mkdir("real/shared", 0777) + stat("real/shared", &status));
    printf("%o\n", (int)status.st_mode);

    off_t from = 2;
    SHOW(write(file, "0123456789", 10));
    int copy = open("copy", O_RDWR | O_CREAT, 0644);
    SHOW(copy_file_range(file, &from, copy, NULL, 5, 0));
    SHOW(copy_file_range(file, &from, copy, NULL, 50, 0));
    SHOW(copy_file_range(file, NULL, copy, NULL, 50, 0));
    SHOW(from + lseek(copy, 0, SEEK_CUR));
    SHOW(syncfs(copy));
    show_file("copy");

    // Large transfers go in pieces, the last of which meets the end of the file.
    static char out[700001], in[1 << 20];
    for (size_t i = 0; i < sizeof out; i++) out[i] = i % 251;
    SHOW(pwrite(copy, out, sizeof out, 0));
    SHOW(pread(copy, in, sizeof in, 1));
    SHOW(memcmp(in, out + 1, sizeof out - 1));
}
