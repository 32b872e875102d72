/* Images for the VLIW model, written out by hand. */
#pragma once

#include "vliw/code.h"

/* Each ends a bundle, and the second a region too. */
#define NEXT {.opcode = OPCODE_COUNT}
#define NEXT_REGION {.opcode = OPCODE_COUNT + 1}

#define SET(r, value) {.opcode = OP_ADD, r, .constant = (value)}
#define LOAD(r, address) {.opcode = OP_LDW, r, .constant = (address)}
#define STORE(address, r) {.opcode = OP_STW, .b = (r), .constant = (address)}
#define USE(r) {.opcode = OP_ADD, REGISTER_ZERO, r}

enum { BUNDLES_DATA_BYTES = 1 << 20 };

/* One function "f" of the file "f.c" that starts at bundle 1, and a last bundle in a region of its own that exits with
 * the status in r4, provided r3 is 0. Operation i of the list is on line i + 1, has site i, and has order i + 1 unless
 * it gives one. Memory is zeroed. */
Image *image_of(const Operation *list, size_t count);

#define IMAGE(...)                                                                                                     \
    image_of((const Operation[]){__VA_ARGS__}, sizeof((const Operation[]){__VA_ARGS__}) / sizeof(Operation))
