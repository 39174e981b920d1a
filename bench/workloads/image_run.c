/* Paints a picture, writes it as PNG and as JPEG with stb_image_write, and reads both back with stb_image.
 *
 * Usage: image_run SIDE_PIXELS SEED
 * Prints a checksum of what was decoded. Link it with an object that holds the two libraries. */
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNELS = 3, TILE_PIXELS = 48, JPEG_ROUNDS = 4 };

struct buffer {
    unsigned char *bytes;
    int length;
};

static void append(void *context, void *data, int length)
{
    struct buffer *buffer = context;

    memcpy(buffer->bytes + buffer->length, data, length);
    buffer->length += length;
}

/* Tiles that are flat, shaded or noisy. */
static void paint(unsigned char *pixel, int side, unsigned seed)
{
    unsigned noise = seed;

    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            unsigned tile = (x / TILE_PIXELS * 31 + y / TILE_PIXELS * 17 + seed) * 2654435761U >> 8;

            for (int channel = 0; channel < CHANNELS; channel++) {
                noise = noise * 1664525 + 1013904223;
                *pixel++ = (tile >> 5 * channel) + tile % 3 * (x + y) / 2 + (tile % 5 < 2 ? noise >> 28 : 0);
            }
        }
    }
}

static unsigned decode(struct buffer *file, unsigned checksum)
{
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(file->bytes, file->length, &width, &height, &channels, 0);

    if (!pixels)
        abort();
    for (int i = 0; i < width * height * channels; i += 7)
        checksum = checksum * 33 + pixels[i];
    stbi_image_free(pixels);
    file->length = 0;
    return checksum;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: image_run SIDE_PIXELS SEED\n", stderr);
        return 2;
    }

    const int side = (int)strtol(argv[1], NULL, 10);
    const size_t picture_bytes = (size_t)side * side * CHANNELS;
    unsigned char *picture = malloc(picture_bytes);
    struct buffer file = {malloc(2 * picture_bytes + 4096), 0};

    if (!picture || !file.bytes)
        abort();
    paint(picture, side, strtoul(argv[2], NULL, 10));
    stbi_write_png_to_func(append, &file, side, side, CHANNELS, picture, 0);

    unsigned checksum = decode(&file, 0);

    for (int round = 0; round < JPEG_ROUNDS; round++) {
        stbi_write_jpg_to_func(append, &file, side, side, CHANNELS, picture, 50 + 15 * round);
        checksum = decode(&file, checksum);
    }
    printf("%08x\n", checksum);
    free(picture);
    free(file.bytes);
    return 0;
}
