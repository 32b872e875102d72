#include "model/reuse/arena.h"

#include <string.h>

enum { CHUNK_BYTES = 64 << 10, ALIGNMENT = sizeof(double) };

typedef struct {
    GPtrArray *chunks;
    char *next;
    size_t room;
} Stock;

struct Arena {
    Stock lasting, scratch;
    Stock *current;
    unsigned serial;
};

Arena *arena_new(void)
{
    Arena *arena = g_new0(Arena, 1);
    arena->lasting.chunks = g_ptr_array_new_with_free_func(g_free);
    arena->scratch.chunks = g_ptr_array_new_with_free_func(g_free);
    arena->current = &arena->lasting;
    return arena;
}

void arena_free(Arena *arena)
{
    g_ptr_array_unref(arena->lasting.chunks);
    g_ptr_array_unref(arena->scratch.chunks);
    g_free(arena);
}

void *arena_allocate(Arena *arena, size_t bytes)
{
    Stock *stock = arena->current;
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes >= stock->room) {
        stock->room = bytes + CHUNK_BYTES;
        stock->next = g_malloc(stock->room);
        g_ptr_array_add(stock->chunks, stock->next);
    }
    stock->room -= bytes;
    stock->next += bytes;
    return stock->next - bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes)
{
    return memcpy(arena_allocate(arena, bytes), data, bytes);
}

char *arena_print(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_copy(arena, text, strlen(text) + 1);
}

void arena_begin_scratch(Arena *arena)
{
    g_ptr_array_set_size(arena->scratch.chunks, 0);
    arena->scratch.room = 0;
    arena->current = &arena->scratch;
}

void arena_end_scratch(Arena *arena)
{
    arena->current = &arena->lasting;
}

unsigned arena_serial(Arena *arena)
{
    return arena->serial++;
}
