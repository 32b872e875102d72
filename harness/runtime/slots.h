/* The worker's data: placing, filling, guarding and summing it. Like the rest of the worker it is all static, so that
 * no name can clash with the user's. */
#ifndef CACHETRIAL_SLOTS_H
#define CACHETRIAL_SLOTS_H

#include "runtime/protocol.h"

#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* CANARY in every byte is a NaN, so a read past an array spoils whatever uses it. */
enum { CANARY = 0xFF };

/* A slot's data. An array parameter lies in the pages [begin, end), between canaries, and they between guard pages. */
typedef struct {
    unsigned char *data, *begin, *end;
} Place;

static inline size_t pages_for(uint64_t offset, const Slot *slot)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (offset + slot->bytes + page) / page * page;
}

static inline void lay_canaries(const Place *place, const Slot *slot)
{
    memset(place->begin, CANARY, (size_t)(place->data - place->begin));
    memset(place->data + slot->bytes, CANARY, (size_t)(place->end - place->data) - slot->bytes);
}

/* Maps the slot's stretch of a file, or new pages if `file` is -1, with the data `offset` bytes in. */
static inline int place_array(Place *place, const Slot *slot, uint64_t offset, int file, int protection)
{
    size_t bytes = pages_for(offset, slot);
    unsigned char *whole = mmap(NULL, bytes + (size_t)2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const int flags = (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | MAP_FIXED | MAP_POPULATE;
    const off_t stretch = file < 0 ? 0 : (off_t)(slot->position / GUARD_BYTES * GUARD_BYTES);
    if (whole == MAP_FAILED || mmap(whole + GUARD_BYTES, bytes, protection, flags, file, stretch) == MAP_FAILED)
        return 0;
    *place = (Place){whole + GUARD_BYTES + offset, whole + GUARD_BYTES, whole + GUARD_BYTES + bytes};
    if (protection & PROT_WRITE)
        lay_canaries(place, slot);
    return 1;
}

static inline const unsigned char *first_other_than(int byte, const unsigned char *begin, const unsigned char *end)
{
    for (; begin < end; begin++)
        if (*begin != byte)
            return begin;
    return NULL;
}

static inline const unsigned char *dead_canary(const Place *place, const Slot *slot)
{
    const unsigned char *after = first_other_than(CANARY, place->data + slot->bytes, place->end);
    return after ? after : first_other_than(CANARY, place->begin, place->data);
}

static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return bits ^ bits >> 32;
}

/* Magnitudes are from 0.5 to 1.5, so that no term of a sum is small enough to be dropped unseen. Integers are never 0,
 * so that they can divide. */
static inline void fill_random(unsigned char *data, const Slot *slot, uint64_t stream)
{
    for (uint64_t at = 0, diagonal = 0, row = 0; at < slot->bytes; at += slot->element_bytes) {
        uint64_t bits = scramble(stream + at);
        int sign = 1 - 2 * (int)(bits & slot->has_signs);
        double wide = (0.5 + (double)(int64_t)(bits >> 11) * 0x1p-53) * sign;
        if (slot->matrix_columns > 0 && at == diagonal) {
            wide *= 4 * (double)slot->matrix_columns * sign;
            diagonal += ++row < slot->matrix_columns ? (slot->matrix_columns + 1) * slot->element_bytes : 0;
        }
        if (!slot->is_floating) {
            int64_t integer = (int64_t)(1 + ((bits >> 32) * (slot->integer_limit - 1) >> 32)) * sign;
            memcpy(data + at, &integer, slot->element_bytes); /* little-endian */
        } else if (slot->element_bytes == sizeof wide) {
            memcpy(data + at, &wide, sizeof wide);
        } else {
            float narrow = (float)wide;
            memcpy(data + at, &narrow, sizeof narrow);
        }
    }
}

/* Redraws each value's last two bits. Round values stay, since a kernel may count with them or test them. */
static inline void nudge(unsigned char *data, const Slot *slot)
{
    for (uint64_t at = 0; at < slot->bytes; at += slot->element_bytes)
        if (data[at] != 0)
            data[at] ^= (unsigned char)(scramble(slot->position + at) & 3);
}

/* Eight independent lanes keep up with memory. Each step can be undone, so no change to a single word goes unseen. */
static inline uint64_t checksum_add(uint64_t checksum, const unsigned char *data, uint64_t bytes)
{
    uint64_t lanes[8] = {0}, words[8];
    for (; bytes >= sizeof words; data += sizeof words, bytes -= sizeof words) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            uint64_t word;
            memcpy(&word, data + i * sizeof word, sizeof word);
            lanes[i] = scramble(lanes[i] + word + 1);
        }
    }
    memset(words, 0, sizeof words);
    memcpy(words, data, bytes);
    for (int i = 0; i < 8; i++)
        checksum = scramble(scramble(checksum + lanes[i] + 1) + words[i]);
    return checksum;
}

#endif
