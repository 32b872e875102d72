#include "nest/read/reader.h"

#include <string.h>

/* An array and its subscripts so far. Pointer arithmetic moves the last of them. */
typedef struct {
    const Node *name;
    unsigned rank, count;
    Polynomial subscripts[MAX_RANK];
} Place;

static bool read_pointer(Reader *reader, const Node *node, Place *place);

/* Either operand of a[i] or a + i may be the pointer. */
static bool read_offset_pointer(Reader *reader, const Node *node, Place *place)
{
    const unsigned side = node->children[0]->type.rank == 0;
    Polynomial offset;
    if (!read_pointer(reader, node->children[side], place) ||
        !index_read_offset(reader, node->children[1 - side], &offset))
        return false;
    polynomial_add(&place->subscripts[place->count - 1], node->binary == CXBinaryOperator_Sub ? -1 : 1, &offset);
    return true;
}

static bool is_element(const Node *node)
{
    return node->kind == CXCursor_ArraySubscriptExpr || node->unary == CXUnaryOperator_Deref;
}

static bool read_element(Reader *reader, const Node *node, Place *place)
{
    return node->unary ? read_pointer(reader, node->children[0], place) : read_offset_pointer(reader, node, place);
}

static bool read_array_name(Reader *reader, const Node *node, Place *place)
{
    if (!reader_variable(reader, node))
        return false;
    if (reader_changes(reader, node->declared))
        return refuse_moving_pointer(reader, node->line, node->declared);
    place->name = node;
    place->rank = node->declared->type.rank;
    place->count = 1;
    return true;
}

static bool read_pointer(Reader *reader, const Node *node, Place *place)
{
    node = reader_strip(reader, node);
    if (node->declared)
        return read_array_name(reader, node, place);
    if (node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub)
        return read_offset_pointer(reader, node, place);
    if (node->unary == CXUnaryOperator_AddrOf && is_element(node_bare(node->children[0])))
        return read_element(reader, node_bare(node->children[0]), place);
    if (node->is_implicit && node->type.problem)
        return read_pointer(reader, node->children[0], place) && refuse_construct(reader, node);
    if (!is_element(node) || node->type.rank == 0)
        return refuse_construct(reader, node);
    if (!read_element(reader, node, place))
        return false;
    place->count++;
    return place->count <= place->rank || refuse_construct(reader, node);
}

bool pointer_check(Reader *reader, const Node *node)
{
    g_autofree Place *place = g_new0(Place, 1);
    return read_pointer(reader, node, place);
}

static Array *find_array(Reader *reader, const Variable *variable)
{
    GPtrArray *arrays = reader->region->arrays;
    for (unsigned a = 0; a < arrays->len; a++)
        if (((Array *)arrays->pdata[a])->variable == variable)
            return arrays->pdata[a];
    Array *array = reader_allocate(reader, sizeof *array);
    array->variable = variable;
    array->row_stride = polynomial_constant(1);
    g_ptr_array_add(arrays, array);
    return array;
}

static Access *add_access(Reader *reader, const Variable *variable, bool is_write)
{
    Array *array = find_array(reader, variable);
    array->is_written |= is_write;
    Access *access = reader_allocate(reader, sizeof *access);
    access->array = array;
    access->line = reader->statement->line;
    if (!isl_set_is_subset(reader->statement->domain, reader->context))
        access->domain = reader_keep(reader, isl_set_copy(reader->context));
    if (!is_write)
        g_ptr_array_add(reader->statement->reads, access);
    const PendingAccess pending = {access, reader->statement};
    g_array_append_val(reader->accesses, pending);
    return access;
}

const Access *access_of_flag(Reader *reader, const Variable *flag, bool is_write)
{
    return add_access(reader, flag, is_write);
}

const Access *access_read(Reader *reader, const Node *node, bool is_write)
{
    node = node_bare(node);
    g_autofree Place *place = g_new0(Place, 1);
    place->name = node;
    if (!node->declared && !(is_element(node) ? read_element(reader, node, place) : refuse_construct(reader, node)))
        return NULL;
    const Variable *variable = reader_variable(reader, place->name);
    if (!variable)
        return NULL;
    if (place->count != variable->rank || node->type.is_volatile) {
        refuse(reader, node->line, "%s is not a plain number; set pointers once in an iteration, or before the loops",
               reader_quote(reader, node));
        return NULL;
    }
    Access *access = add_access(reader, variable, is_write);
    access->line = node->line;
    access->node = node;
    if (place->count > 0) {
        const size_t bytes = place->count * sizeof(Polynomial);
        access->source_subscripts = memcpy(reader_allocate(reader, bytes), place->subscripts, bytes);
    }
    return access;
}
