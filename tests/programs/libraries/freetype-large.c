// From 64 pixels up, FreeType's rasteriser overflows its pool and recovers with longjmp.
// @library freetype
// @oracle native
// @full gcc-O2-be-stripped zig-O2-stripped
// @compiled
#include "../test.h"
#include <freetype/freetype.h>

#include "font.h"

int main(void) {
    FT_Library library;
    FT_Face face;
    if (FT_Init_FreeType(&library) || FT_New_Memory_Face(library, font, sizeof font, 0, &face)) return 1;
    for (int size = 64; size <= 512; size *= 2) {
        uint32_t hash = 0;
        if (FT_Set_Pixel_Sizes(face, 0, size)) return 2;
        for (FT_Long index = 0; index < face->num_glyphs; index += size * size / 4096) {
            if (FT_Load_Glyph(face, index, FT_LOAD_RENDER)) return 3;
            const FT_Bitmap *bitmap = &face->glyph->bitmap;
            for (unsigned i = 0; i < bitmap->rows * bitmap->pitch; i++) hash = hash * 31 + bitmap->buffer[i];
        }
        printf("%d px: %08x\n", size, hash);
    }
}
