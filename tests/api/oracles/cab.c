/* cab FILE: extracts a cabinet into the current folder, and lists its files. */
#include <stdio.h>
#include <mspack.h>

int main(int argc, char **argv) {
    struct mscab_decompressor *cab = mspack_create_cab_decompressor(NULL);
    for (struct mscabd_file *file = cab->open(cab, argv[argc - 1])->files; file; file = file->next) {
        if (cab->extract(cab, file, file->filename)) return 1;
        printf("%s %u\n", file->filename, file->length);
    }
    return 0;
}
