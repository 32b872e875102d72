/* Fills in what is known of one store. */
#pragma once

#include "model/reuse/course.h"

/* A store, and the best of the places that it has been examined in. */
typedef struct {
    StoreReuse reuse; /* first, so that a pointer to it is one to the Store */
    unsigned places;  /* that it has been met in */
    double nearest;   /* its distance at the witnesses; infinite until it has run in one of them */
} Store;

/* What the statement alone tells. The distance is 0 until store_examine finds one. */
Store *store_new(Arena *arena, const Function *function, const Region *region, const Statement *statement);
void store_free(void *store);

/* In the place of one of its touches, with at most so much fuel. */
void store_examine(Store *store, const Course *course, const Touch *touch, unsigned line_bytes, long fuel);

bool store_has_run(const Store *store); /* in one of those places */

/* Once it has been examined everywhere. */
void store_finish(Store *store, unsigned line_bytes);
