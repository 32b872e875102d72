/* stb's TrueType rasteriser and rectangle packer (Debian: libstb-dev), on a font of rings that is made here. Odd inputs
 * have straight edges and are set small, and even ones have curves and are set larger. */
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

#include "input.h"

enum { GLYPHS = 26, FIRST_LETTER = 'a', EM = 1000, MOST_POINTS = 12, ATLAS_SIDE = 256 };
enum { TABLES = 7, DIRECTORY_AT = 12, ENTRY_BYTES = 16 };

typedef struct {
    unsigned char data[1 << 14];
    int bytes, tables;
} Font;

static void put16(Font *font, int value)
{
    font->data[font->bytes++] = (unsigned char)(value >> 8);
    font->data[font->bytes++] = (unsigned char)value;
}

static void put_all(Font *font, const int *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put16(font, values[i]);
}
#define PUT(font, ...) put_all(font, (const int[]){__VA_ARGS__}, sizeof(const int[]){__VA_ARGS__} / sizeof(int))

static void start_table(Font *font, const char tag[4])
{
    const int start = font->bytes;
    font->bytes = DIRECTORY_AT + ENTRY_BYTES * font->tables++;
    PUT(font, tag[0] << 8 | tag[1], tag[2] << 8 | tag[3], 0, 0, 0, start);
    font->bytes = start;
}

/* Two contours round the middle of the em: the outer clockwise, and the hole the other way. */
static void put_glyph(Font *font, Input *input, int letter)
{
    const int points = 2 * input_between(input, 3, MOST_POINTS / 2);
    int place[2][2 * MOST_POINTS];
    if (input->is_shown)
        printf("outline %c %d", letter, points);
    for (int i = 0; i < 2 * points; i++) {
        const double radius = i < points ? input_between(input, 350, 490) : input_between(input, 90, 200);
        const double angle = (i < points ? -2 : 2) * M_PI * i / points;
        place[0][i] = EM / 2 + (int)(radius * cos(angle));
        place[1][i] = EM / 2 + (int)(radius * sin(angle));
        if (input->is_shown)
            printf(" %d %d%s", place[0][i], place[1][i], i + 1 < 2 * points ? "" : "\n");
    }
    PUT(font, 2, 0, 0, EM, EM, points - 1, 2 * points - 1, 0);
    for (int i = 0; i < 2 * points; i++)
        font->data[font->bytes++] = input->is_odd || i % 2 == 0; /* on the curve */
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < 2 * points; i++)
            put16(font, place[axis][i] - (i > 0 ? place[axis][i - 1] : 0));
}

static void make_font(Font *font, Input *input)
{
    memset(font, 0, sizeof *font);
    PUT(font, 1, 0, TABLES);
    font->bytes = DIRECTORY_AT + ENTRY_BYTES * TABLES;
    start_table(font, "head");
    PUT(font, [9] = EM, [20] = EM, EM, [26] = 0);
    start_table(font, "hhea");
    PUT(font, [2] = EM, [17] = 1);
    start_table(font, "hmtx");
    PUT(font, EM, [GLYPHS + 1] = 0);
    start_table(font, "maxp");
    PUT(font, 0, 0x5000, GLYPHS + 1);
    start_table(font, "cmap"); /* Unicode in format 4: the letters, and the segment that ends every such table */
    PUT(font, 0, 1, 3, 1, 0, 12, 4, 32, 0, 4, 4, 1, 0);
    PUT(font, FIRST_LETTER + GLYPHS - 1, 0xFFFF, 0, FIRST_LETTER, 0xFFFF, 1 - FIRST_LETTER, 1, 0, 0);
    start_table(font, "glyf");
    int ends[GLYPHS + 2] = {0};
    for (int glyph = 0, start = font->bytes; glyph < GLYPHS; glyph++) {
        put_glyph(font, input, FIRST_LETTER + glyph);
        ends[glyph + 2] = (font->bytes - start) / 2;
    }
    start_table(font, "loca");
    put_all(font, ends, GLYPHS + 2);
}

static uint64_t set_text(const stbtt_fontinfo *face, Input *input, uint64_t sum)
{
    for (int count = 0; count < (input->is_odd ? 160 : 60); count++) {
        const int letter = FIRST_LETTER + input_between(input, 0, GLYPHS - 1);
        const int pixels = input->is_odd ? input_between(input, 9, 16) : input_between(input, 18, 40);
        const float scale = stbtt_ScaleForMappingEmToPixels(face, (float)pixels), shift = (float)input_share(input);
        int width, height;
        unsigned char *bitmap =
            stbtt_GetCodepointBitmapSubpixel(face, scale, scale, shift, 0, letter, &width, &height, NULL, NULL);
        require(bitmap != NULL, "rasterising");
        sum = checksum_add(sum, bitmap, (size_t)width * (size_t)height);
        if (input->is_shown) {
            long ink = 0;
            for (int i = 0; i < width * height; i++)
                ink += bitmap[i];
            printf("ink %c %d %ld\n", letter, pixels, ink);
        }
        stbtt_FreeBitmap(bitmap, NULL);
    }
    return sum;
}

/* As a game would: an oversampled atlas, and a distance field. */
static uint64_t make_textures(const stbtt_fontinfo *face, Input *input, uint64_t sum)
{
    static unsigned char atlas[ATLAS_SIDE][ATLAS_SIDE];
    stbtt_packedchar places[GLYPHS];
    stbtt_pack_context packer;
    require(stbtt_PackBegin(&packer, &atlas[0][0], ATLAS_SIDE, ATLAS_SIDE, 0, 1, NULL), "starting an atlas");
    stbtt_PackSetOversampling(&packer, input->is_odd ? 3 : 2, input->is_odd ? 1 : 2);
    require(
        stbtt_PackFontRange(&packer, face->data, 0, (float)input_between(input, 10, 16), FIRST_LETTER, GLYPHS, places),
        "packing");
    stbtt_PackEnd(&packer);

    int width, height;
    unsigned char *field = stbtt_GetCodepointSDF(face, stbtt_ScaleForMappingEmToPixels(face, 16), FIRST_LETTER, 2, 128,
                                                 32, &width, &height, NULL, NULL);
    require(field != NULL, "making a distance field");
    sum = checksum_add(checksum_add(sum, atlas, sizeof atlas), field, (size_t)width * (size_t)height);
    stbtt_FreeSDF(field, NULL);
    return sum;
}

int main(int argc, char **argv)
{
    Input input = input_read(argc, argv);
    uint64_t sum = 0;
    for (int round = 0; round < 2 * input.scale; round++) {
        static Font font;
        make_font(&font, &input);
        stbtt_fontinfo face;
        require(stbtt_InitFont(&face, font.data, 0), "reading the font");
        sum = make_textures(&face, &input, set_text(&face, &input, sum));
    }
    printf("checksum %016llx\n", (unsigned long long)sum);
    return 0;
}
