/* jpeg FILE: writes the size and the RGB samples of a picture. */
#include <stdio.h>
#include <stdlib.h>
#include <jpeglib.h>

int main(int argc, char **argv) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct info = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&info);
    jpeg_stdio_src(&info, fopen(argv[argc - 1], "rb"));
    jpeg_read_header(&info, TRUE);
    info.out_color_space = JCS_RGB;
    jpeg_start_decompress(&info);
    printf("%u %u\n", info.output_width, info.output_height);
    JSAMPROW row = malloc(3 * info.output_width);
    while (info.output_scanline < info.output_height) {
        jpeg_read_scanlines(&info, &row, 1);
        fwrite(row, 3, info.output_width, stdout);
    }
    return 0;
}
