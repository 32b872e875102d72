/* One line of a trace. Private to trace.c, and inline because parsing is most of the time that a trace takes.
 * Each function may read 16 bytes past the line's end, which is a CR or LF. */
#pragma once

#include "cache/access.h"
#include "runtime/cache_core.h"

enum { RECORD_MAX_BYTES = 65536 };

typedef enum { FORMAT_UNKNOWN, FORMAT_LACKEY, FORMAT_DIN, FORMAT_EXTENDED_DIN } TraceFormat;

/* In the order in which they are found, so that the greatest shows the format that a line is nearest to. */
typedef enum { RECORD_BAD_LABEL, RECORD_BAD_ADDRESS, RECORD_BAD_SIZE, RECORD_WRAPS, RECORD_GOOD } RecordStatus;

CACHE_INLINE CacheBytes record_load(const char *text)
{
    CacheBytes bytes;
    __builtin_memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

CACHE_INLINE const char *record_end(const char *text)
{
    for (;; text += sizeof(CacheBytes)) {
        const CacheBytes bytes = record_load(text);
        const uint64_t ends = cache_match(bytes, (CacheBytes){0} + '\n') | cache_match(bytes, (CacheBytes){0} + '\r');
        if (ends)
            return text + (unsigned)__builtin_ctzll(ends) / CACHE_MATCH_STEP;
    }
}

CACHE_INLINE bool record_is_blank(char character)
{
    return character == ' ' || character == '\t';
}

CACHE_INLINE const char *record_skip_blanks(const char *text)
{
    while (__builtin_expect(record_is_blank(*text), 0))
        text++;
    return text;
}

/* Takes 16 bytes for hexadecimal digits, all at once. Returns the cache_match of those that are none. */
CACHE_INLINE uint64_t record_pack_digits(const char *text, uint64_t *value)
{
    typedef uint16_t Pairs __attribute__((vector_size(16)));
    typedef uint8_t Packed __attribute__((vector_size(8)));
    const CacheBytes bytes = record_load(text);
    const CacheBytes letters = (CacheBytes)((bytes | 0x20) - 'a' < 6), digits = (CacheBytes)(bytes - '0' < 10);
    const Pairs pairs = (Pairs)((bytes & 15) + (letters & 9));
    *value = __builtin_bswap64((uint64_t)__builtin_convertvector(pairs << 4 | pairs >> 8, Packed));
    return cache_match(letters | digits, (CacheBytes){0});
}

/* Up to 16 hexadecimal digits. Returns how many there are. */
CACHE_INLINE unsigned record_digits(const char *text, uint64_t *value)
{
    const uint64_t others = record_pack_digits(text, value);
    const unsigned count = __builtin_expect(others != 0, 1) ? (unsigned)__builtin_ctzll(others) / CACHE_MATCH_STEP : 16;
    *value >>= (64 - 4 * count) & 63;
    return count;
}

/* These return the text after the number, or NULL if there is none. */
CACHE_INLINE const char *record_hex(const char *text, uint64_t *value)
{
    unsigned count = record_digits(text, value);
    if (__builtin_expect(count > 1, 1))
        return text + count;
    if (text[0] == '0' && (text[1] | 0x20) == 'x')
        count = record_digits(text += 2, value);
    return count ? text + count : NULL;
}

CACHE_INLINE const char *record_decimal(const char *text, uint64_t *value)
{
    if ((*value = (uint8_t)(*text++ - '0')) > 9)
        return NULL;
    while (__builtin_expect((uint8_t)(*text - '0') <= 9, 0) && *value <= RECORD_MAX_BYTES)
        *value = 10 * *value + (uint8_t)(*text++ - '0');
    return text;
}

/* ACCESS_TYPES if the format has no such label. */
CACHE_INLINE AccessType record_label(TraceFormat format, char label)
{
#define LABEL(upper, type) [upper] = ACCESS_TYPES - (type), [(upper) | 0x20] = ACCESS_TYPES - (type)
    static const uint8_t labels[][256] = {
        [FORMAT_LACKEY] = {LABEL('L', ACCESS_READ), LABEL('S', ACCESS_WRITE), LABEL('M', ACCESS_MODIFY),
                           LABEL('I', ACCESS_FETCH)},
        [FORMAT_DIN] = {['0'] = ACCESS_TYPES - ACCESS_READ,
                        ['1'] = ACCESS_TYPES - ACCESS_WRITE,
                        ['2'] = ACCESS_TYPES - ACCESS_FETCH},
        [FORMAT_EXTENDED_DIN] = {LABEL('R', ACCESS_READ), LABEL('W', ACCESS_WRITE), LABEL('I', ACCESS_FETCH)},
    };
#undef LABEL
    return (AccessType)(ACCESS_TYPES - labels[format][(uint8_t)label]);
}

/* In both kinds of din, whatever follows the last field and a blank is a comment. */
CACHE_INLINE RecordStatus record_parse(TraceFormat format, const char *text, const char *end, MemoryAccess *access)
{
    /* Lackey indents data and pads fetches. Stepping over those spaces by arithmetic saves mispredicted branches. */
    const bool is_indented = format == FORMAT_LACKEY && *text == ' ';
    text = record_skip_blanks(text + is_indented);
    const AccessType type = record_label(format, *text);
    if (type == ACCESS_TYPES || !record_is_blank(text[1]))
        return RECORD_BAD_LABEL;
    text += 2 + (format == FORMAT_LACKEY && text[2] == ' ');

    uint64_t address, bytes = 1;
    if (!(text = record_hex(record_skip_blanks(text), &address)))
        return RECORD_BAD_ADDRESS;
    if (format == FORMAT_LACKEY ? *text != ',' : text != end && !record_is_blank(*text))
        return text == end || record_is_blank(*text) ? RECORD_BAD_SIZE : RECORD_BAD_ADDRESS;
    if (format == FORMAT_LACKEY) {
        text = record_decimal(record_skip_blanks(text + 1), &bytes);
        if (!text || (text != end && record_skip_blanks(text) != end))
            return RECORD_BAD_SIZE;
    } else if (format == FORMAT_EXTENDED_DIN) {
        text = record_hex(record_skip_blanks(text), &bytes);
        if (!text || (text != end && !record_is_blank(*text)))
            return RECORD_BAD_SIZE;
    }
    if (bytes - 1 >= RECORD_MAX_BYTES)
        return RECORD_BAD_SIZE;
    if (address + bytes - 1 < address)
        return RECORD_WRAPS;
    *access = (MemoryAccess){address, (uint32_t)bytes, type};
    return RECORD_GOOD;
}

/* The record exactly as lackey writes it, with this many digits of address and one of size. Returns its length with the
 * LF, or 0. Every place is a constant, so the processor can start on the next line before it has looked at this one. */
CACHE_INLINE unsigned record_parse_usual_lackey(const char *text, unsigned digits, MemoryAccess *access)
{
    static const char starts[ACCESS_TYPES + 1][4] = {
        [ACCESS_READ] = " L ", [ACCESS_WRITE] = " S ", [ACCESS_MODIFY] = " M ", [ACCESS_FETCH] = "I  "};
    if (text[digits + 3] != ',' || text[digits + 5] != '\n')
        return 0;
    const AccessType type = record_label(FORMAT_LACKEY, (char)(text[0] | text[1]));
    const uint32_t bytes = (uint8_t)(text[digits + 4] - '0');
    uint64_t packed;
    const uint64_t others = record_pack_digits(text + 3, &packed);
    if (type == ACCESS_TYPES || __builtin_memcmp(text, starts[type], 2) != 0 || text[2] != ' ' || bytes - 1 >= 9 ||
        others << (64 - digits * CACHE_MATCH_STEP))
        return 0;
    *access = (MemoryAccess){packed >> (64 - 4 * digits), bytes, type};
    return digits + 6;
}
