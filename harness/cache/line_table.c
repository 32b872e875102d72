#include "cache/line_table.h"

#include <sys/mman.h>

void *sparse_new(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        g_error("no room for another %zu bytes of the simulation", bytes);
    return memory;
}

void sparse_free(void *memory, size_t bytes)
{
    if (memory)
        munmap(memory, bytes);
}

LineTable line_table_make(guint64 line_count, size_t value_bytes)
{
    const size_t leaf_count = (line_count >> LINE_TABLE_LEAF_BITS) + 1;
    return (LineTable){sparse_new(leaf_count * sizeof(char *)), leaf_count, value_bytes, g_ptr_array_new()};
}

void line_table_clear(LineTable *table)
{
    for (unsigned i = 0; table->used && i < table->used->len; i++)
        sparse_free(table->used->pdata[i], table->value_bytes << LINE_TABLE_LEAF_BITS);
    g_clear_pointer(&table->used, g_ptr_array_unref);
    sparse_free(table->leaves, table->leaf_count * sizeof(char *));
    *table = (LineTable){0};
}

void line_table_add_leaf(LineTable table, guint64 line)
{
    char *leaf = sparse_new(table.value_bytes << LINE_TABLE_LEAF_BITS);
    g_ptr_array_add(table.used, leaf);
    table.leaves[line >> LINE_TABLE_LEAF_BITS] = leaf;
}
