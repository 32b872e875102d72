/* The integers and pointers that blocks hold at fixed offsets, with a trail of writes by which to undo them. */
#include "model/reuse/follow/walker.h"

/* Enough for any struct of sizes and arrays; what lies beyond is data. */
enum { MAX_CELLS = 128, MAX_REGISTER_BYTES = 512 };

typedef struct {
    Cell *cell;
    Value value;
    unsigned read_at;
} Undo;

/* One that is met for the first time, and is as old as its holder, which may be NULL. */
static Block *block_in(Walker *walker, Block *holder)
{
    Contents *contents = arena_make(walker->arena, Contents, .made_at = holder ? holder->contents->made_at : 0);
    return arena_make(walker->arena, Block, .holder = holder, .contents = contents);
}

Block *block_new(Walker *walker)
{
    Block *block = block_in(walker, NULL);
    block->contents->made_at = walker->clock;
    return block;
}

Value pointer_to(Walker *walker, Block *block)
{
    return (Value){quantity_number(walker->arena, 0), block, .lengths = block->contents->lengths};
}

static Cell *find_cell(Walker *walker, Value place)
{
    if (!place.block || !quantity_is_known(place.number, WITNESS_FIXED))
        return NULL;
    const double offset = quantity_value(place.number);
    Cell **link = &place.block->contents->cells;
    for (unsigned count = 0; *link; link = &(*link)->next) {
        if ((double)(*link)->offset == offset)
            return *link;
        if (++count == MAX_CELLS)
            return NULL;
    }
    if (offset < 0 || offset > G_MAXINT)
        return NULL;
    *link = arena_make(walker->arena, Cell, .offset = (long)offset, .owner = place.block->contents);
    return *link;
}

static void start_global(Walker *walker, const Declared *variable, Block *block)
{
    block->holder =
        clang_getCursorLinkage(variable->cursor) == CXLinkage_External ? walker->externals : walker->statics;
    if (!data_type_is_integer(&variable->type))
        return;
    const Node definition = {.cursor = clang_getCursorDefinition(variable->cursor)};
    long value = 0;
    const bool has_value = !clang_Cursor_isNull(definition.cursor) && node_constant(&definition, &value);
    Cell *cell = find_cell(walker, pointer_to(walker, block));
    if (has_value && variable->type.is_const) {
        cell->value.number = integer_macro(walker, variable->name, value);
        return;
    }
    Unknown *size = size_new(walker, variable->name, 0);
    /* A 0 or -1 is only a placeholder. */
    if (has_value && value > 0) {
        size->kind = WITNESS_INITIAL;
        size->witness = (double)value;
    }
    cell->value.number = quantity_of(walker->arena, size);
}

Block *block_of_variable(Walker *walker, const Declared *variable)
{
    const bool is_global = variable->is_static && clang_getCursorLinkage(variable->cursor) != CXLinkage_NoLinkage;
    GHashTable *table = is_global ? walker->globals : walker->variables;
    void *key = is_global ? (void *)variable->name : as_item(variable);
    Block *block = g_hash_table_lookup(table, key);
    if (block)
        return block;
    block = block_in(walker, NULL);
    g_hash_table_insert(table, key, block);
    const CXType type = clang_getCanonicalType(clang_getCursorType(variable->cursor));
    const bool is_record = type.kind == CXType_Record;
    const bool is_scalar = !is_record && (variable->is_parameter || !type_is_array(type));
    block->contents->is_register = is_scalar || (is_record && clang_Type_getSizeOf(type) <= MAX_REGISTER_BYTES);
    block->contents->is_private = is_scalar && !variable->is_static && !variable->escapes;
    if (variable->is_static)
        start_global(walker, variable, block);
    return block;
}

Value cell_read(Walker *walker, Cell *cell)
{
    cell->read_at = walker->clock;
    return cell->value;
}

void cell_write(Walker *walker, Cell *cell, Value value)
{
    const Undo undo = {cell, cell->value, cell->read_at};
    g_array_append_val(walker->trail, undo);
    cell->value = value;
    cell->read_at = 0;
}

/* An array of pointers is taken to lead to rows that lie far apart in one block. */
static Value load_row(Walker *walker, Value place)
{
    Contents *contents = place.block->contents;
    if (!contents->rows) {
        contents->rows = block_in(walker, place.block);
        list_add(walker->arena, &contents->rows->declared, walker->row_pitch);
    }
    const Quantity *row = quantity_scale(place.number, 1.0 / sizeof(void *));
    return (Value){quantity_product(row, walker->row_pitch), .block = contents->rows};
}

Value memory_load(Walker *walker, Value place, CXType type, bool is_element)
{
    const bool is_pointer = type_pointee(type).kind != CXType_Invalid;
    if (!place.block || (!is_pointer && !type_is_integer(type)))
        return value_unknown(walker, type);
    Cell *cell = find_cell(walker, place);
    if (cell && cell->value.number)
        return cell_read(walker, cell);
    if (is_pointer && (is_element || !cell))
        return load_row(walker, place);
    if (!cell)
        return (Value){.number = integer_unknown(walker, quantity_depth(place.number))};
    cell->value =
        is_pointer ? pointer_to(walker, block_in(walker, place.block)) : (Value){.number = integer_unknown(walker, 0)};
    return cell_read(walker, cell);
}

void memory_store(Walker *walker, Value place, Value value)
{
    if (!value.number || !place.block)
        return;
    if (value.block && !value.block->holder && !place.block->contents->is_private)
        value.block->holder = place.block;
    Cell *cell = find_cell(walker, place);
    if (cell)
        cell_write(walker, cell, value);
}

/* A pointer into a block is taken to stay, since the other guess would hide a reuse. */
void memory_forget(Walker *walker, Block *block)
{
    for (Cell *cell = block->contents->cells; cell; cell = cell->next)
        if (cell->value.number && !cell->value.block)
            cell_write(walker, cell, (Value){0});
}

Mark memory_mark(Walker *walker)
{
    return (Mark){walker->trail->len, ++walker->clock};
}

GArray *memory_rewind(Walker *walker, Mark mark)
{
    GArray *changes = g_array_new(false, false, sizeof(Change));
    walker->clock++;
    for (unsigned w = mark.writes; w < walker->trail->len; w++) {
        const Undo *undo = &g_array_index(walker->trail, Undo, w);
        Cell *cell = undo->cell;
        if (cell->seen_at == walker->clock)
            continue;
        const bool was_read = undo->read_at >= mark.clock && cell->owner->made_at < mark.clock;
        const Change change = {cell, undo->value, cell->value, was_read};
        g_array_append_val(changes, change);
        *cell = (Cell){cell->offset, undo->value, undo->read_at, walker->clock, cell->owner, cell->next};
    }
    walker->steps += changes->len;
    g_array_set_size(walker->trail, mark.writes);
    return changes;
}

GArray *memory_trail_new(void)
{
    return g_array_new(false, false, sizeof(Undo));
}

const Change *change_find(Walker *walker, const GArray *changes, const Cell *cell)
{
    enum { LOOKS_PER_STEP = 256 };
    walker->steps += changes->len / LOOKS_PER_STEP;
    for (unsigned c = 0; c < changes->len; c++)
        if (g_array_index(changes, Change, c).cell == cell)
            return &g_array_index(changes, Change, c);
    return NULL;
}
