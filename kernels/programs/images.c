/* stb's image codecs (Debian: libstb-dev): paints icons, and takes each through four formats. Odd
 * inputs are like photographs, and even ones like diagrams. `show` writes the last round's files to this folder. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include "input.h"

enum { CHANNELS = 3, MOST_SIDE = 48, PICTURES_A_ROUND = 7 };
typedef enum { PNG, JPEG, BMP, TGA, FORMAT_COUNT } Format;

typedef struct {
    int width, height;
    unsigned char pixels[MOST_SIDE * MOST_SIDE * CHANNELS];
} Picture;

typedef struct {
    int bytes;
    unsigned char data[4 * sizeof(Picture)];
} File;

static void append(void *context, void *data, int bytes)
{
    File *file = context;
    require((size_t)file->bytes + (size_t)bytes <= sizeof file->data, "fitting a file in its buffer");
    memcpy(file->data + file->bytes, data, (size_t)bytes);
    file->bytes += bytes;
}

static void paint(Input *input, Picture *picture)
{
    picture->width = input_between(input, MOST_SIDE / 2, MOST_SIDE);
    picture->height = input_between(input, MOST_SIDE / 2, MOST_SIDE);
    const int box = input_between(input, 5, 12), tint = input_between(input, 0, 60);
    unsigned char *sample = picture->pixels;
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            const int light = input->is_odd ? 2 * x + y + input_between(input, 0, 15) : (x / box + y / box) % 3 * 70;
            for (int channel = 0; channel < CHANNELS; channel++)
                *sample++ = (unsigned char)(light + tint * channel / 3);
        }
    }
}

static bool encode(const Picture *picture, Format format, int quality, File *file)
{
    const int width = picture->width, height = picture->height;
    file->bytes = 0;
    switch (format) {
    case PNG:
        return stbi_write_png_to_func(append, file, width, height, CHANNELS, picture->pixels, 0);
    case JPEG:
        return stbi_write_jpg_to_func(append, file, width, height, CHANNELS, picture->pixels, quality);
    case BMP:
        return stbi_write_bmp_to_func(append, file, width, height, CHANNELS, picture->pixels);
    default:
        return stbi_write_tga_to_func(append, file, width, height, CHANNELS, picture->pixels);
    }
}

static void save(const char *stem, const char *suffix, const void *data, size_t bytes)
{
    char name[32];
    snprintf(name, sizeof name, "%s%s", stem, suffix);
    FILE *stream = fopen(name, "wb");
    require(stream && fwrite(data, 1, bytes, stream) == bytes && fclose(stream) == 0, "writing a file");
}

static uint64_t round_trip(const Input *input, const Picture *picture, Format format, uint64_t sum)
{
    static const char *const names[] = {"picture.png", "picture.jpg", "picture.bmp", "picture.tga"};
    static File file;
    /* Above a quality of 90 the colour is not subsampled. */
    require(encode(picture, format, input->is_odd ? 75 : 95, &file), "encoding");
    int width, height;
    unsigned char *decoded = stbi_load_from_memory(file.data, file.bytes, &width, &height, NULL, CHANNELS);
    require(decoded && width == picture->width && height == picture->height, "decoding");
    const size_t bytes = (size_t)width * (size_t)height * CHANNELS;
    require(format == JPEG || memcmp(decoded, picture->pixels, bytes) == 0, "keeping every pixel");
    if (input->is_shown) {
        save(names[format], "", file.data, (size_t)file.bytes);
        save(names[format], ".rgb", decoded, bytes);
    }
    sum = checksum_add(checksum_add(sum, file.data, (size_t)file.bytes), decoded, bytes);
    stbi_image_free(decoded);
    return sum;
}

int main(int argc, char **argv)
{
    Input input = input_read(argc, argv);
    uint64_t sum = 0;
    for (int count = 0; count < input.scale * PICTURES_A_ROUND; count++) {
        static Picture picture;
        paint(&input, &picture);
        for (Format format = 0; format < FORMAT_COUNT; format++)
            sum = round_trip(&input, &picture, format, sum);
    }
    printf("checksum %016llx\n", (unsigned long long)sum);
    return 0;
}
