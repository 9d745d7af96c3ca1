/* libjpeg: encode and decode a photo-like image, once baseline and once progressive. */
#include "harness.h"
#include "photo.h"
#include <jpeglib.h>

enum { WIDTH = 2000, HEIGHT = 1500, STRIDE = 3 * WIDTH, CAPACITY = STRIDE * HEIGHT };
static unsigned char *image, *decoded, *file;

static void setup(void) {
    image = make_photo(WIDTH, HEIGHT);
    decoded = allocate(CAPACITY);
    file = allocate(CAPACITY);
}

static unsigned long encode(int quality, int progressive) {
    struct jpeg_compress_struct info;
    struct jpeg_error_mgr errors;
    unsigned long size = CAPACITY;
    info.err = jpeg_std_error(&errors);
    jpeg_create_compress(&info);
    /* Turns off mozjpeg's extras, which leaves plain libjpeg-turbo. */
    jpeg_c_set_int_param(&info, JINT_COMPRESS_PROFILE, JCP_FASTEST);
    jpeg_mem_dest(&info, &file, &size);
    info.image_width = WIDTH;
    info.image_height = HEIGHT;
    info.input_components = 3;
    info.in_color_space = JCS_RGB;
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, quality, TRUE);
    if (progressive) jpeg_simple_progression(&info);
    jpeg_start_compress(&info, TRUE);
    while (info.next_scanline < HEIGHT)
        jpeg_write_scanlines(&info, &(JSAMPROW){image + info.next_scanline * STRIDE}, 1);
    jpeg_finish_compress(&info);
    jpeg_destroy_compress(&info);
    return size;
}

static void decode(unsigned long size) {
    struct jpeg_decompress_struct info;
    struct jpeg_error_mgr errors;
    info.err = jpeg_std_error(&errors);
    jpeg_create_decompress(&info);
    jpeg_mem_src(&info, file, size);
    jpeg_read_header(&info, TRUE);
    jpeg_start_decompress(&info);
    while (info.output_scanline < HEIGHT)
        jpeg_read_scanlines(&info, &(JSAMPROW){decoded + info.output_scanline * STRIDE}, 1);
    jpeg_finish_decompress(&info);
    jpeg_destroy_decompress(&info);
    CHECK(errors.num_warnings == 0);
}

static uint32_t run_round(void) {
    uint32_t hash = 0;
    for (int progressive = 0; progressive <= 1; progressive++) {
        unsigned long size = encode(progressive ? 75 : 90, progressive);
        hash = mix_bytes(hash, file, size);
        decode(size);
        for (int y = 0; y < HEIGHT; y += 7) hash = mix_bytes(hash, decoded + y * STRIDE, STRIDE);
    }
    return hash;
}
