/* A value for every line of a bounded address space, found without hashing. Values start as zeroes and never move, and
 * memory is taken only by the pages of them that are used. */
#pragma once

#include <glib.h>

enum { LINE_TABLE_LEAF_BITS = 18 };

typedef struct {
    char **leaves;
    size_t leaf_count, value_bytes;
    GPtrArray *used; /* the leaves that there are */
} LineTable;

LineTable line_table_make(guint64 line_count, size_t value_bytes);

/* Also takes all zeroes. */
void line_table_clear(LineTable *table);

void line_table_add_leaf(LineTable table, guint64 line);

/* For a line that has been asked for before. `value_bytes` is the table's, given again so that it is a constant. */
static inline void *line_table_known(char *const *leaves, guint64 line, size_t value_bytes)
{
    return leaves[line >> LINE_TABLE_LEAF_BITS] + (line & ((1U << LINE_TABLE_LEAF_BITS) - 1)) * value_bytes;
}

static inline void *line_table_at(const LineTable *table, guint64 line, size_t value_bytes)
{
    if (G_UNLIKELY(!table->leaves[line >> LINE_TABLE_LEAF_BITS]))
        line_table_add_leaf(*table, line);
    return line_table_known(table->leaves, line, value_bytes);
}

/* Zeroes that take memory only where they are written. Like g_malloc, it aborts if there is no room. */
void *sparse_new(size_t bytes);
void sparse_free(void *memory, size_t bytes);
