// libjpeg reports damaged files through an error exit that calls longjmp, and is usable afterwards.
// Its default error exit ends the program.
// @library jpeg
// @oracle native
// @full gcc-O2-be-stripped zig-O2-stripped
// @status 1
// @stderr Not a JPEG file
// @compiled
#include "../test.h"
#include <jpeglib.h>
#include <setjmp.h>

enum { SIDE = 48 };
static jmp_buf recovery;

static void print_message(j_common_ptr info) {
    char text[JMSG_LENGTH_MAX];
    info->err->format_message(info, text);
    puts(text);
}

static void recover(j_common_ptr info) {
    print_message(info);
    longjmp(recovery, 1);
}

static unsigned long encode(unsigned char **file) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct info = {.err = jpeg_std_error(&errors)};
    unsigned long size = 0;
    jpeg_create_compress(&info);
    jpeg_c_set_int_param(&info, JINT_COMPRESS_PROFILE, JCP_FASTEST);
    jpeg_mem_dest(&info, file, &size);
    info.image_width = info.image_height = SIDE, info.input_components = 3, info.in_color_space = JCS_RGB;
    jpeg_set_defaults(&info);
    jpeg_start_compress(&info, TRUE);
    for (JSAMPLE row[3 * SIDE]; info.next_scanline < SIDE; jpeg_write_scanlines(&info, &(JSAMPROW){row}, 1))
        for (int x = 0; x < 3 * SIDE; x++) row[x] = x * info.next_scanline / 8;
    jpeg_finish_compress(&info);
    return size;
}

static void decode(j_decompress_ptr info, const unsigned char *file, unsigned long size) {
    if (setjmp(recovery)) return jpeg_abort_decompress(info);
    jpeg_mem_src(info, file, size);
    jpeg_read_header(info, TRUE);
    jpeg_start_decompress(info);
    unsigned width = info->output_width * info->output_components, hash = 0;
    JSAMPARRAY row = info->mem->alloc_sarray((j_common_ptr)info, JPOOL_IMAGE, width, 1);
    while (info->output_scanline < info->output_height && jpeg_read_scanlines(info, row, 1))
        for (unsigned x = 0; x < width; x++) hash = hash * 31 + row[0][x];
    jpeg_finish_decompress(info);
    printf("%u x %u: %08x\n", info->output_width, info->output_height, hash);
}

int main(void) {
    unsigned char *file = NULL;
    unsigned long size = encode(&file);
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct info = {.err = jpeg_std_error(&errors)};
    errors.error_exit = recover, errors.output_message = print_message;
    jpeg_create_decompress(&info);
    for (unsigned long length = 0; length < size; length += 150) decode(&info, file, length);
    for (unsigned at = 0; at < 220; at++) {
        file[at] ^= 0x14;
        decode(&info, file, size);
        file[at] ^= 0x14;
    }
    decode(&info, file, size);
    jpeg_std_error(&errors);
    decode(&info, file + 1, size - 1);
}
