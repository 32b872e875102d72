/* Decodes a JPEG or a PNG file from stdin to a PPM file on stdout, with stb_image (Debian: libstb-dev). */
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_HDR
#define STBI_NO_LINEAR
#define STBI_NO_SIMD
#define STBI_NO_THREAD_LOCALS
#include <stb/stb_image.h>

#include <stdio.h>

enum { MOST_FILE_BYTES = 32 << 20, CHANNELS = 3 };

int main(void)
{
    static unsigned char file[MOST_FILE_BYTES];
    const size_t bytes = fread(file, 1, sizeof file, stdin);
    int width, height;
    unsigned char *pixels = stbi_load_from_memory(file, (int)bytes, &width, &height, NULL, CHANNELS);
    if (!pixels) {
        fprintf(stderr, "cannot decode stdin: %s\n", stbi_failure_reason());
        return 1;
    }
    printf("P6\n%d %d\n255\n", width, height);
    fwrite(pixels, CHANNELS, (size_t)width * (size_t)height, stdout);
    stbi_image_free(pixels);
    return 0;
}
