/* Memory for the analysis's many small objects, which are freed all at once. */
#pragma once

#include <glib.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);

void *arena_allocate(Arena *arena, size_t bytes); /* not cleared */
void *arena_copy(Arena *arena, const void *data, size_t bytes);
char *arena_print(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define arena_make(arena, Type, ...) ((Type *)arena_copy(arena, &(Type){__VA_ARGS__}, sizeof(Type)))

/* What is allocated between these two calls lasts only until the next arena_begin_scratch. */
void arena_begin_scratch(Arena *arena);
void arena_end_scratch(Arena *arena);

/* A number that this arena has not given before. */
unsigned arena_serial(Arena *arena);
