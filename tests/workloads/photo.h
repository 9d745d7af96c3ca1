/* A photo-like RGB image. Include harness.h first. */

/* Smooth value noise in [0, 255] with a lattice point every 2^bits pixels. */
static int noise(uint32_t layer, int x, int y, int bits) {
    int size = 1 << bits, fx = x & (size - 1), fy = y & (size - 1), sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        int right = corner & 1, below = corner >> 1;
        int value = mix(mix(layer * 7919, (x >> bits) + right), (y >> bits) + below) & 255;
        sum += value * (right ? fx : size - fx) * (below ? fy : size - fy);
    }
    return sum >> 2 * bits;
}

/* Colour gradients, texture, sharp-edged shadows and sensor grain. */
static unsigned char *make_photo(int width, int height) {
    unsigned char *image = allocate(3 * width * height), *sample = image;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int shape = noise(4, x, y, 6);
            int light = shape / 6 + noise(5, x, y, 2) / 7 + (shape > 128 ? 40 : 0) + rnd(8);
            for (int channel = 1; channel <= 3; channel++) *sample++ = light + noise(channel, x, y, 8) / 2;
        }
    }
    return image;
}
