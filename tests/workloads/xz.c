/* liblzma: compress text with a hash-chain and a binary-tree preset, and decompress it again. */
#include "compression.h"
#include <lzma.h>

enum { SIZE = 512 << 10, CAPACITY = 2 * SIZE, DECOMPRESSIONS = 4 };

static void setup(void) { make_buffers(SIZE, CAPACITY); }

static uint32_t run_round(void) {
    static const uint32_t presets[] = {1, 4};
    uint32_t hash = 0;
    for (size_t i = 0; i < COUNT(presets); i++) {
        size_t size = 0;
        CHECK(lzma_easy_buffer_encode(presets[i], LZMA_CHECK_CRC64, NULL, text, SIZE, packed, &size,
                                      CAPACITY) == LZMA_OK);
        hash = mix_bytes(hash, packed, size);
        /* The decoder verifies the stream's CRC-64 of the text. */
        for (int pass = 0; pass < DECOMPRESSIONS; pass++) {
            uint64_t limit = UINT64_MAX;
            size_t read = 0, written = 0;
            CHECK(lzma_stream_buffer_decode(&limit, 0, NULL, packed, &read, size, unpacked, &written, SIZE) ==
                  LZMA_OK);
            CHECK(written == SIZE);
        }
    }
    return hash;
}
