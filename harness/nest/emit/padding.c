#include "nest/emit/padding.h"

#include "nest/affine.h"
#include "nest/emit/bounds.h"
#include "nest/emit/print.h"
#include "nest/emit/types.h"

/* It holds the box round the elements that the region touches, in rows as long as the array's and the padding. */
typedef struct {
    const Array *array;
    const char *name;
    Extent extents[MAX_RANK];
    const char *pitches[MAX_RANK]; /* in elements, of each subscript but the last */
} Copy;

static isl_set *elements_touched(const Region *region, const Array *array)
{
    isl_set *elements = isl_set_empty(isl_space_set_alloc(isl_set_get_ctx(region->assumption), 0, array->rank));
    for (unsigned s = 0; s < region->statements->len; s++) {
        const Statement *statement = g_ptr_array_index(region->statements, s);
        for (unsigned a = 0; a <= statement->reads->len; a++) {
            const Access *access = statement_access(statement, a);
            if (access->array == array)
                elements = isl_set_union(elements, isl_map_range(access_map(access, statement)));
        }
    }
    return isl_set_intersect_params(elements, isl_set_copy(region->assumption));
}

static bool fills_its_box(const Region *region, const Array *array)
{
    g_autoptr(isl_set) elements = elements_touched(region, array);
    g_autoptr(isl_set) box =
        isl_set_flat_product(bounds_project(isl_set_copy(elements), 0), bounds_project(isl_set_copy(elements), 1));
    g_autoptr(isl_set) hull = isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(box)));
    return isl_set_is_subset(hull, elements) == isl_bool_true;
}

static bool may_skip(const Expression *expression)
{
    bool skips = expression->kind == EXPRESSION_CONDITIONAL ||
                 (expression->kind == EXPRESSION_BINARY &&
                  (g_str_equal(expression->text, "&&") || g_str_equal(expression->text, "||")));
    for (unsigned o = 0; o < expression->count; o++)
        skips |= may_skip(expression->operands[o]);
    return skips;
}

static bool is_used_conditionally(const Region *region, const Array *array)
{
    for (unsigned s = 0; s < region->statements->len; s++) {
        const Statement *statement = g_ptr_array_index(region->statements, s);
        for (unsigned a = 0; a <= statement->reads->len; a++)
            if (statement_access(statement, a)->array == array && (statement->condition || may_skip(statement->value)))
                return true;
    }
    return false;
}

/* The last two keep the copying from touching memory that the original never does, and that may not be there. */
const char *padding_obstacle(const Region *region, const Array *array)
{
    const bool is_flat = array->variable->rank == 1 && array->rank == 2;
    if (array->rank < 2 || (!is_flat && array->rank != array->variable->rank))
        return "its rows' length is not written in its type or its subscripts";
    if (is_used_conditionally(region, array))
        return "whether it is used depends on data";
    return is_flat && !fills_its_box(region, array) ? "it is flat, and the loops use no rectangle of it" : NULL;
}

static const char *copy_key(Writer *writer, const Array *array)
{
    return writer_format(writer, "copy %u", array->variable->id);
}

/* How many values the subscript has room for in the array itself. */
static const char *print_length(Writer *writer, const Array *array, unsigned subscript)
{
    if (array->variable->rank == 1)
        return writer_format(writer, "(long)(%s)", print_polynomial(writer, &array->row_stride));
    const char *row = array->variable->name;
    for (unsigned s = 0; s < subscript; s++)
        row = writer_format(writer, "%s[0]", row);
    return writer_format(writer, "(long)(sizeof %s / sizeof %s[0])", row, row);
}

static const Copy *declare_copy(Writer *writer, const Padding *padding)
{
    const Array *array = padding->array;
    const char *stem = array->variable->name;
    Copy *copy = writer_allocate(writer, sizeof *copy);
    *copy = (Copy){array, .name = writer_region_name(writer, stem, "_padded")};
    g_autoptr(isl_set) elements = elements_touched(writer->region, array);
    for (unsigned s = 0; s < array->rank; s++)
        copy->extents[s] = bounds_extent_of(writer, bounds_project(isl_set_copy(elements), s), stem);
    for (unsigned s = array->rank - 1; s-- > 0;) {
        copy->pitches[s] = writer_region_name(writer, stem, "_pitch");
        g_string_append_printf(writer->preamble, "const long %s = %s%s%s;\n", copy->pitches[s],
                               print_length(writer, array, s + 1),
                               s + 2 < array->rank ? writer_format(writer, " * %s", copy->pitches[s + 1]) : "",
                               s == padding->subscript ? writer_format(writer, " + %u", padding->elements) : "");
        /* A row that is used past its declared end runs on into the next, which padding would move. */
        const char *first = print_point(writer, copy->extents[s + 1].first);
        if (array->variable->rank > 1)
            writer_require(writer, writer_format(writer, "%s >= 0 && %s + %s <= %s", first, first,
                                                 print_point(writer, copy->extents[s + 1].length),
                                                 print_length(writer, array, s + 1)));
    }
    writer_add_buffer(writer, copy->name, writable_element_type(writer, array->variable),
                      writer_format(writer, "(double)(%s) * (double)%s", print_point(writer, copy->extents[0].length),
                                    copy->pitches[0]));
    writer_share(writer, copy_key(writer, array), copy);
    return copy;
}

static const char *print_element(Writer *writer, const Copy *copy, const Polynomial *subscripts)
{
    const char *index = "";
    for (unsigned s = 0; s < copy->array->rank; s++) {
        Polynomial offset = subscripts[s];
        const Polynomial first = point_polynomial(copy->extents[s].first);
        polynomial_add(&offset, -1, &first);
        const char *text = print_polynomial(writer, &offset);
        if (offset.count > 1 || *text == '-')
            text = writer_format(writer, "(%s)", text);
        index = s + 1 < copy->array->rank ? writer_format(writer, "%s%s * %s + ", index, text, copy->pitches[s])
                                          : writer_format(writer, "%s%s", index, text);
    }
    return writer_format(writer, "%s[%s]", copy->name, index);
}

static void write_copying(Writer *writer, const Copy *copy, bool is_inwards)
{
    const Array *array = copy->array;
    const unsigned mark = writer_mark(writer);
    Polynomial subscripts[MAX_RANK];
    const char *original = array->variable->name;
    for (unsigned s = 0; s < array->rank; s++) {
        const char *stem = s + 1 < array->rank ? "row" : "column", *at = writer_next_name(writer, stem, "");
        Polynomial end = point_polynomial(copy->extents[s].first);
        const Polynomial length = point_polynomial(copy->extents[s].length);
        polynomial_add(&end, 1, &length);
        writer_open(writer,
                    writer_format(writer, "for (long %s = %s; %s < %s; %s++)", at,
                                  print_point(writer, copy->extents[s].first), at, print_polynomial(writer, &end), at));
        subscripts[s] = polynomial_variable(writer_variable(writer, writer_name(writer, stem, "")));
        original = writer_format(writer, "%s[%s]", original, at);
    }
    if (array->variable->rank == 1) {
        Polynomial flat = polynomial_product(&subscripts[0], &array->row_stride);
        polynomial_add(&flat, 1, &subscripts[1]);
        original = writer_format(writer, "%s[%s]", array->variable->name, print_polynomial(writer, &flat));
    }
    const char *padded = print_element(writer, copy, subscripts);
    writer_line(writer, "%s = %s;", is_inwards ? padded : original, is_inwards ? original : padded);
    writer_close_to(writer, mark);
}

void write_copies_in(Writer *writer)
{
    for (unsigned p = 0; p < writer->request->padding_count; p++)
        if (writer->request->paddings[p].region == writer->region)
            write_copying(writer, declare_copy(writer, &writer->request->paddings[p]), true);
}

void write_copies_out(Writer *writer)
{
    for (unsigned p = 0; p < writer->request->padding_count; p++) {
        const Padding *padding = &writer->request->paddings[p];
        if (padding->region == writer->region && padding->array->is_written)
            write_copying(writer, g_hash_table_lookup(writer->shared, copy_key(writer, padding->array)), false);
    }
}

const char *print_padded(Writer *writer, const Statement *statement, const Access *access)
{
    const Copy *copy = writer->request->padding_count > 0
                           ? g_hash_table_lookup(writer->shared, copy_key(writer, access->array))
                           : NULL;
    if (!copy)
        return NULL;
    Polynomial subscripts[MAX_RANK];
    for (unsigned s = 0; s < access->array->rank; s++)
        subscripts[s] = print_bound_counters(writer, statement, &access->subscripts[s]);
    return print_element(writer, copy, subscripts);
}
