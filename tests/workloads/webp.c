/* libwebp: encode and decode a photo-like image, once lossy and (a part of it) once lossless. */
#include "harness.h"
#include "photo.h"
#include <src/webp/decode.h>
#include <src/webp/encode.h>

enum { WIDTH = 800, HEIGHT = 600, STRIDE = 3 * WIDTH, DECODES = 3 };
static unsigned char *image, *decoded;

static void setup(void) {
    image = make_photo(WIDTH, HEIGHT);
    decoded = allocate(STRIDE * HEIGHT);
}

static uint32_t decode(uint32_t hash, uint8_t *file, size_t size) {
    CHECK(size > 0);
    for (int pass = 0; pass < DECODES; pass++)
        CHECK(WebPDecodeRGBInto(file, size, decoded, STRIDE * HEIGHT, STRIDE));
    WebPFree(file);
    return mix_bytes(hash, decoded, STRIDE * HEIGHT);
}

static uint32_t run_round(void) {
    uint8_t *file;
    size_t size = WebPEncodeRGB(image, WIDTH, HEIGHT, STRIDE, 80, &file);
    uint32_t hash = decode(0, file, size);
    size = WebPEncodeLosslessRGB(image, WIDTH / 2, HEIGHT / 2, STRIDE, &file);
    return decode(hash, file, size);
}
