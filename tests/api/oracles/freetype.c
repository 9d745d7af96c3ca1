/* freetype FONT SIZE TEXT: writes the size and the grey samples of a line of ASCII text. */
#include <stdio.h>
#include <stdlib.h>
#include <freetype/freetype.h>

static unsigned char canvas[256][4096];

int main(int argc, char **argv) {
    FT_Library library;
    FT_Face face;
    int size = atoi(argv[2]), pen = size / 2;
    if (argc != 4 || FT_Init_FreeType(&library) || FT_New_Face(library, argv[1], 0, &face)) return 1;
    FT_Set_Pixel_Sizes(face, 0, size);
    for (const char *next = argv[3]; *next; next++) {
        if (FT_Load_Char(face, *next, FT_LOAD_RENDER)) return 1;
        FT_GlyphSlot glyph = face->glyph;
        for (unsigned y = 0; y < glyph->bitmap.rows; y++) {
            unsigned char *to = &canvas[size * 4 / 3 - glyph->bitmap_top + y][pen + glyph->bitmap_left];
            const unsigned char *from = glyph->bitmap.buffer + y * glyph->bitmap.pitch;
            for (unsigned x = 0; x < glyph->bitmap.width; x++) to[x] = from[x] > to[x] ? from[x] : to[x];
        }
        pen += glyph->advance.x / 64;
    }
    printf("%d %d\n", pen + size / 2, 2 * size);
    for (int y = 0; y < 2 * size; y++) fwrite(canvas[y], 1, pen + size / 2, stdout);
    return 0;
}
