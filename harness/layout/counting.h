/* A build that counts, for profile.c. The counters are a file that the program maps as it starts, so they outlive _exit
 * and are shared across a fork. After the blocks' counts comes a row for each routine, with a column for each routine
 * that calls through pointers: such a call leaves its column in the first word, and the next routine that is entered
 * counts it. */
#pragma once

#include "layout/profile.h"

typedef struct {
    const Code *code;
    Profile *profile;
    size_t block_count;
    unsigned *columns; /* of each routine; column 0 is for direct calls, and for routines past the limit */
    GArray *callers;   /* unsigned: the routine of each column */
} Counting;

/* Fills in the last three fields, and the profile's `firsts`. */
void counting_number(Counting *counting);

/* Places in the file. The row after the last routine's is its end. */
size_t count_offset(const Counting *counting, unsigned routine, unsigned block);
size_t row_offset(const Counting *counting, unsigned routine);

/* `bytes`, the size of the file, is a whole number of pages. */
Executable *counting_build(const Counting *counting, const char *path, size_t bytes, GError **error);
