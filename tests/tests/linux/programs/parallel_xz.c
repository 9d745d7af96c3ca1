// Compresses with four threads, and prints a checksum of the result and whether it decompresses.
#include <lzma.h>
#include <stdio.h>
#include <string.h>

static uint8_t text[400000], packed[sizeof text], unpacked[sizeof text];

int main(void) {
    uint32_t seed = 1;
    for (size_t i = 0; i < sizeof text; i++) {
        seed = seed * 1103515245 + 12345;
        text[i] = i > 64 && seed >> 30 ? text[i - 1 - i / 100 % 60] : 'a' + (seed >> 16) % 26;
    }
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_mt options = {.threads = 4, .block_size = 30000, .preset = 0, .check = LZMA_CHECK_CRC64};
    lzma_ret result = lzma_stream_encoder_mt(&stream, &options);
    stream.next_in = text;
    stream.avail_in = sizeof text;
    stream.next_out = packed;
    stream.avail_out = sizeof packed;
    while (result == LZMA_OK) result = lzma_code(&stream, LZMA_FINISH);
    size_t size = stream.total_out, read = 0, written = 0;
    lzma_end(&stream);
    lzma_stream_buffer_decode(&(uint64_t){UINT64_MAX}, 0, NULL, packed, &read, size, unpacked, &written,
                              sizeof unpacked);
    printf("%zu bytes, crc %08x\n", size, lzma_crc32(packed, size, 0));
    return result != LZMA_STREAM_END || memcmp(text, unpacked, sizeof text) != 0;
}
