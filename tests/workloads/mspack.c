/* libmspack: extract the files of an MSZIP cabinet that is held in memory. */
#include "harness.h"
#include <mspack.h>
#include <zlib.h>

enum { FILES = 16, FILE_SIZE = 256 << 10, SIZE = FILES * FILE_SIZE, BLOCK = 32 << 10, PASSES = 4 };
enum { HEADER_SIZE = 36, FOLDER_SIZE = 8, ENTRY_SIZE = 18 };

/* Stands for both a file name and an open file. */
typedef struct {
    unsigned char *bytes;
    off_t size, position;
} Buffer;

static Buffer cabinet, extracted;

static void put(uint32_t value, int bytes) {
    for (int i = 0; i < bytes; i++) cabinet.bytes[cabinet.size++] = (unsigned char)(value >> 8 * i);
}

static void put_block(unsigned char *text) {
    z_stream stream = {.next_in = text, .avail_in = BLOCK, .avail_out = BLOCK};
    stream.next_out = cabinet.bytes + cabinet.size + 10;
    CHECK(deflateInit2(&stream, 4, Z_DEFLATED, -15, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    put(0, 4), put(stream.total_out + 2, 2), put(BLOCK, 2), put('C' | 'K' << 8, 2);
    cabinet.size += stream.total_out;
    deflateEnd(&stream);
}

static void setup(void) {
    unsigned char *text = make_text(SIZE);
    cabinet.bytes = allocate(SIZE);
    extracted.bytes = allocate(FILE_SIZE);
    /* The header: signature, total size (filled in last), first entry, version, counts, flags. */
    put(0x4643534d, 4), put(0, 4), put(0, 4), put(0, 4), put(HEADER_SIZE + FOLDER_SIZE, 4), put(0, 4);
    put(0x103, 2), put(1, 2), put(FILES, 2), put(0, 2), put(0, 4);
    put(HEADER_SIZE + FOLDER_SIZE + FILES * ENTRY_SIZE, 4), put(SIZE / BLOCK, 2), put(MSCAB_COMP_MSZIP, 2);
    for (int i = 0; i < FILES; i++)
        put(FILE_SIZE, 4), put(i * FILE_SIZE, 4), put(0, 4), put(0, 4), put('a' + i, 2);
    for (int at = 0; at < SIZE; at += BLOCK) put_block(text + at);
    off_t size = cabinet.size;
    cabinet.size = 8, put(size, 4), cabinet.size = size;
}

static struct mspack_file *open_buffer(struct mspack_system *self, const char *name, int mode) {
    ((Buffer *)name)->position = 0;
    return (struct mspack_file *)name;
}

static int read_buffer(struct mspack_file *file, void *to, int count) {
    Buffer *buffer = (Buffer *)file;
    if (count > buffer->size - buffer->position) count = buffer->size - buffer->position;
    memcpy(to, buffer->bytes + buffer->position, count);
    buffer->position += count;
    return count;
}

static int write_buffer(struct mspack_file *file, void *from, int count) {
    Buffer *buffer = (Buffer *)file;
    memcpy(buffer->bytes + buffer->position, from, count);
    buffer->position += count;
    return count;
}

static int seek_buffer(struct mspack_file *file, off_t offset, int mode) {
    Buffer *buffer = (Buffer *)file;
    off_t origin = mode == MSPACK_SYS_SEEK_END   ? buffer->size
                   : mode == MSPACK_SYS_SEEK_CUR ? buffer->position
                                                 : 0;
    buffer->position = origin + offset;
    return 0;
}

static off_t tell_buffer(struct mspack_file *file) { return ((Buffer *)file)->position; }
static void close_buffer(struct mspack_file *file) {}
static void message(struct mspack_file *file, const char *format, ...) { fail(__LINE__, format); }
static void *obtain(struct mspack_system *self, size_t size) { return malloc(size); }
static void copy(void *from, void *to, size_t size) { memcpy(to, from, size); }

static uint32_t run_round(void) {
    static struct mspack_system memory = {open_buffer, close_buffer, read_buffer, write_buffer, seek_buffer,
                                          tell_buffer, message,      obtain,      free,         copy};
    uint32_t hash = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        struct mscab_decompressor *reader = mspack_create_cab_decompressor(&memory);
        CHECK(reader);
        struct mscabd_cabinet *contents = reader->open(reader, (const char *)&cabinet);
        CHECK(contents);
        for (struct mscabd_file *file = contents->files; file; file = file->next) {
            CHECK(reader->extract(reader, file, (const char *)&extracted) == MSPACK_ERR_OK);
            if (pass == 0) hash = mix_bytes(hash, extracted.bytes, extracted.position);
        }
        reader->close(reader, contents);
        mspack_destroy_cab_decompressor(reader);
    }
    return hash;
}
