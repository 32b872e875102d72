/* Writes an input for the other programs here to stdout. It runs natively, never on the VLIW model.
 *
 *     generate jpeg WIDTH HEIGHT       a picture like a photograph; likewise png (Debian: libstb-dev)
 *     generate video WIDTH HEIGHT N    N frames of YUV 4:2:0, in which the camera pans and a ball moves
 *     generate audio N                 N samples of 16 bits, like a voice */
#if __has_include(<stb/stb_image_write.h>)
#define HAS_PICTURES
#ifndef __clang_analyzer__ /* it would report on stb itself */
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb/stb_image_write.h>
#endif

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JPEG_QUALITY = 85, MOST_SIDE = 8192, MOST_SAMPLES = 1 << 26 };

/* From 0 to 255. */
static int noise(int x, int y, int layer)
{
    uint32_t hash = (uint32_t)x * 0x9E3779B1U ^ (uint32_t)y * 0x85EBCA77U ^ (uint32_t)layer * 0xC2B2AE3DU;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6DU;
    return (int)((hash ^ hash >> 13) * 0x297A2D39U >> 24);
}

/* Noise on a grid of 2^bits, interpolated. */
static int smooth(int x, int y, int bits, int layer)
{
    const int cell = 1 << bits, column = x >> bits, row = y >> bits, right = x % cell, down = y % cell;
    const int top = noise(column, row, layer) * (cell - right) + noise(column + 1, row, layer) * right;
    const int bottom = noise(column, row + 1, layer) * (cell - right) + noise(column + 1, row + 1, layer) * right;
    return (top * (cell - down) + bottom * down) >> 2 * bits;
}

/* Patches with sharp edges, shaded, with a fine texture that all channels share. */
static unsigned char scene(int x, int y, int channel)
{
    const int patch = noise(smooth(x, y, 6, 7) / 48, channel, 8);
    return (
        unsigned char)((5 * patch + 6 * smooth(x, y, 7, channel) + 3 * smooth(x, y, 4, 9) + 2 * smooth(x, y, 2, 10)) /
                       16);
}

#ifdef HAS_PICTURES
static void put(void *context, void *data, int bytes)
{
    fwrite(data, 1, (size_t)bytes, context);
}

static int write_picture(const char *format, int width, int height)
{
    unsigned char *pixels = malloc(3 * (size_t)width * (size_t)height), *sample = pixels;
    if (!pixels)
        return 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int channel = 0; channel < 3; channel++)
                *sample++ = scene(x, y, channel);
    const int is_written = strcmp(format, "png") == 0
                               ? stbi_write_png_to_func(put, stdout, width, height, 3, pixels, 0)
                               : stbi_write_jpg_to_func(put, stdout, width, height, 3, pixels, JPEG_QUALITY);
    free(pixels);
    return is_written;
}
#endif

static void write_frame(int width, int height, int frame)
{
    for (int plane = 0; plane < 3; plane++)
        for (int y = 0; y < height; y += plane > 0 ? 2 : 1)
            for (int x = 0; x < width; x += plane > 0 ? 2 : 1) {
                const int across = x - width / 4 - 5 * frame, down = y - height / 3 - 3 * frame;
                const int is_ball = across * across + down * down < height * height / 25;
                const int value = is_ball ? scene(across + MOST_SIDE, down + MOST_SIDE, plane)
                                          : scene(x + 2 * frame, y + frame, plane);
                putchar(16 + value * 7 / 8 + noise(x, y, frame) / 64);
            }
}

static void write_audio(int samples)
{
    for (int t = 0; t < samples; t++) {
        const int wave = 3 * smooth(t, 0, 4, 1) + smooth(t, 0, 2, 2) - 512;
        const unsigned sample = (unsigned)(wave * smooth(t, 0, 11, 3) / 8);
        putchar((int)(sample & 255));
        putchar((int)(sample >> 8 & 255));
    }
}

int main(int argc, char **argv)
{
    int sizes[3] = {0}, is_valid = argc >= 3 && argc <= 5;
    for (int i = 2; is_valid && i < argc; i++) {
        const long size = strtol(argv[i], NULL, 10);
        is_valid = size > 0 && size <= (argc == 3 ? MOST_SAMPLES : MOST_SIDE / 2);
        sizes[i - 2] = (int)size;
    }
#ifdef HAS_PICTURES
    if (is_valid && argc == 4 && (strcmp(argv[1], "jpeg") == 0 || strcmp(argv[1], "png") == 0))
        return !write_picture(argv[1], sizes[0], sizes[1]);
#endif
    if (is_valid && argc == 5 && strcmp(argv[1], "video") == 0 && sizes[2] <= 1000) {
        for (int frame = 0; frame < sizes[2]; frame++)
            write_frame(sizes[0], sizes[1], frame);
    } else if (is_valid && argc == 3 && strcmp(argv[1], "audio") == 0) {
        write_audio(sizes[0]);
    } else {
        fputs("give jpeg WIDTH HEIGHT, png WIDTH HEIGHT, video WIDTH HEIGHT FRAMES or audio SAMPLES\n", stderr);
        return 2;
    }
    return 0;
}
