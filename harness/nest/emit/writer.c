#include "nest/emit/writer.h"

#include <string.h>

enum { MAX_CASES = 2 };

typedef struct {
    isl_set *context;
    Window windows[MAX_DEPTH];
    unsigned live_names;
} Block;

Writer *writer_new(const NestPlan *plan, const Region *region, const EmitRequest *request)
{
    Writer *writer = g_new(Writer, 1);
    *writer = (Writer){
        .plan = plan,
        .region = region,
        .request = request,
        .body = g_string_new(NULL),
        .preamble = g_string_new(NULL),
        .postamble = g_string_new(NULL),
        .conditions = g_ptr_array_new(),
        .buffers = g_ptr_array_new(),
        .shared = g_hash_table_new(g_str_hash, g_str_equal),
        .blocks = g_array_new(false, false, sizeof(Block)),
        .live_names = g_ptr_array_new(),
        .region_names = g_hash_table_new(g_str_hash, g_str_equal),
        .used_names = g_hash_table_new(g_str_hash, g_str_equal),
        .strings = g_string_chunk_new(4096),
        .allocations = g_ptr_array_new_with_free_func(g_free),
    };
    return writer;
}

void writer_free(Writer *writer)
{
    g_assert(writer->blocks->len == 0);
    g_string_free(writer->body, true);
    g_string_free(writer->preamble, true);
    g_string_free(writer->postamble, true);
    g_ptr_array_unref(writer->conditions);
    g_ptr_array_unref(writer->buffers);
    g_hash_table_unref(writer->shared);
    isl_set_free(writer->region_context);
    isl_set_free(writer->context);
    g_array_unref(writer->blocks);
    g_ptr_array_unref(writer->live_names);
    g_hash_table_unref(writer->region_names);
    g_hash_table_unref(writer->used_names);
    g_string_chunk_free(writer->strings);
    g_ptr_array_unref(writer->allocations);
    g_free(writer);
}

const char *writer_format(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(writer->strings, text);
}

void *writer_allocate(Writer *writer, size_t bytes)
{
    void *memory = g_malloc0(bytes);
    g_ptr_array_add(writer->allocations, memory);
    return memory;
}

void writer_line(Writer *writer, const char *format, ...)
{
    g_string_append_printf(writer->body, "%*s", 4 * (int)writer->blocks->len, "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(writer->body, format, arguments);
    va_end(arguments);
    g_string_append_c(writer->body, '\n');
}

static void enter(Writer *writer)
{
    Block block = {.context = isl_set_copy(writer->context), .live_names = writer->live_names->len};
    memcpy(block.windows, writer->windows, sizeof block.windows);
    g_array_append_val(writer->blocks, block);
}

static void leave(Writer *writer)
{
    const Block *block = &g_array_index(writer->blocks, Block, writer->blocks->len - 1);
    isl_set_free(writer->context);
    writer->context = block->context;
    memcpy(writer->windows, block->windows, sizeof writer->windows);
    g_ptr_array_set_size(writer->live_names, (int)block->live_names);
    g_array_set_size(writer->blocks, writer->blocks->len - 1);
}

void writer_open(Writer *writer, const char *heading)
{
    writer_line(writer, "%s%s{", heading, *heading ? " " : "");
    enter(writer);
}

void writer_close(Writer *writer)
{
    leave(writer);
    writer_line(writer, "}");
}

void writer_else(Writer *writer)
{
    leave(writer);
    writer_open(writer, "} else");
}

unsigned writer_mark(const Writer *writer)
{
    return writer->blocks->len;
}

void writer_close_to(Writer *writer, unsigned mark)
{
    while (writer->blocks->len > mark)
        writer_close(writer);
}

static bool is_taken(const Region *region, const char *name)
{
    return g_hash_table_contains(region->taken, name) && !g_hash_table_contains(region->own_names, name);
}

static char *unused_name(Writer *writer, const char *stem, const char *suffix, GHashTable *avoided)
{
    g_autofree char *name = g_strconcat(stem, suffix, NULL);
    for (unsigned serial = 2; is_taken(writer->region, name) || g_hash_table_contains(avoided, name) ||
                              g_ptr_array_find_with_equal_func(writer->live_names, name, g_str_equal, NULL);
         serial++) {
        g_free(name);
        name = g_strdup_printf("%s%s_%u", stem, suffix, serial);
    }
    char *kept = g_string_chunk_insert(writer->strings, name);
    g_hash_table_add(writer->used_names, kept);
    return kept;
}

const char *writer_next_name(Writer *writer, const char *stem, const char *suffix)
{
    return unused_name(writer, stem, suffix, writer->region_names);
}

const char *writer_name(Writer *writer, const char *stem, const char *suffix)
{
    char *name = unused_name(writer, stem, suffix, writer->region_names);
    g_ptr_array_add(writer->live_names, name);
    return name;
}

const char *writer_region_name(Writer *writer, const char *stem, const char *suffix)
{
    char *name = unused_name(writer, stem, suffix, writer->used_names);
    g_hash_table_add(writer->region_names, name);
    return name;
}

const Variable *writer_variable(Writer *writer, const char *name)
{
    Variable *variable = writer_allocate(writer, sizeof *variable);
    char *text = g_string_chunk_insert(writer->strings, name);
    *variable = (Variable){.id = G_MAXUINT / 2 + writer->variable_count++,
                           .name = text,
                           .text = text,
                           .storage = STORAGE_LOCAL,
                           .type = VALUE_I64};
    return variable;
}

void writer_share(Writer *writer, const char *key, const void *value)
{
    g_hash_table_insert(writer->shared, g_string_chunk_insert(writer->strings, key), GSIZE_TO_POINTER((gsize)value));
}

void writer_assume(Writer *writer, isl_set *fact)
{
    isl_set *known = isl_set_coalesce(isl_set_intersect(isl_set_copy(writer->context), fact));
    /* Cases multiply from loop to loop. Knowing less costs only a needless test now and then. */
    if (isl_set_n_basic_set(known) > MAX_CASES) {
        isl_set *common = isl_set_from_basic_set(isl_set_unshifted_simple_hull(known));
        known = isl_set_intersect(isl_set_copy(writer->context), common);
    }
    isl_set_free(writer->context);
    writer->context = known;
}

void writer_require(Writer *writer, const char *condition)
{
    if (!g_ptr_array_find_with_equal_func(writer->conditions, condition, g_str_equal, NULL))
        g_ptr_array_add(writer->conditions, g_string_chunk_insert(writer->strings, condition));
}

void writer_add_buffer(Writer *writer, const char *name, const char *type, const char *elements)
{
    Buffer *buffer = writer_allocate(writer, sizeof *buffer);
    *buffer = (Buffer){name, type, elements};
    g_ptr_array_add(writer->buffers, buffer);
}

void writer_place(Writer *writer, unsigned depth, Point at, long length)
{
    writer->windows[depth] = (Window){true, at, point_plus(at, length)};
}

Polynomial point_polynomial(Point point)
{
    Polynomial polynomial = polynomial_constant(point.offset);
    if (point.base)
        polynomial_add_term(&polynomial, &(Term){.coefficient = 1, .degree = 1, .factors = {point.base}});
    return polynomial;
}

Polynomial point_distance(Point from, Point to)
{
    Polynomial length = point_polynomial(to);
    const Polynomial start = point_polynomial(from);
    polynomial_add(&length, -1, &start);
    return length;
}
