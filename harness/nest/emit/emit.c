#include "nest/emit/emit.h"

#include "base/resource.h"
#include "nest/emit/checks.h"
#include "nest/emit/padding.h"
#include "nest/emit/parts.h"
#include "nest/emit/prune.h"
#include "nest/emit/streams.h"
#include "nest/emit/types.h"
#include "nest/lanes.h"

#include <string.h>

/* A scalar expanded over long loops could ask for more memory than the machine has, and Linux would grant it. */
#define MAX_SCRATCH_BYTES "1073741824.0"

/* Appends each line of `text` behind `margin`, except one that continues the line before. */
static void append_indented(GString *out, const char *margin, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        const bool continues = line > lines && g_str_has_suffix(line[-1], "\\");
        g_string_append_printf(out, "%s%s\n", continues || !**line ? "" : margin, *line);
    }
}

static bool append_summary(GString *out, const NestPlan *plan, const Region *region, const EmitRequest *request)
{
    bool is_transformed = request->shortening.loop != NULL;
    for (unsigned r = 0; r < plan->reshapings->len; r++) {
        const Reshaping *reshaping = g_ptr_array_index(plan->reshapings, r);
        g_autofree char *description = reshaping_describe(reshaping);
        if (reshaping->region == region && !request->knobs)
            g_string_append_printf(out, "/* cachetrial: %s. */\n", description);
        is_transformed |= reshaping->region == region;
    }
    for (unsigned b = 0; b < plan->bands->len; b++) {
        const Band *band = g_ptr_array_index(plan->bands, b);
        if (band->region != region || transform_is_identity(&request->transforms[b], band))
            continue;
        g_autofree char *description = transform_describe(&request->transforms[b], band);
        /* With knobs, the text must be the same for all tile sizes. */
        if (!request->knobs)
            g_string_append_printf(out, "/* cachetrial: %s. */\n", description);
        is_transformed = true;
    }
    for (unsigned p = 0; p < request->padding_count; p++) {
        const Padding *padding = &request->paddings[p];
        if (padding->region == region)
            g_string_append_printf(out, "/* cachetrial: a copy of %s, with %u more elements to a row. */\n",
                                   padding->array->variable->name, padding->elements);
        is_transformed |= padding->region == region;
    }
    return is_transformed;
}

static const char *conjunction(Writer *writer, const char *joint)
{
    const char *text = writer->conditions->len == 0 ? "1" : "";
    for (unsigned c = 0; c < writer->conditions->len; c++) {
        const char *condition = g_ptr_array_index(writer->conditions, c);
        text =
            writer_format(writer, strstr(condition, "||") ? "%s%s(%s)" : "%s%s%s", text, c > 0 ? joint : "", condition);
    }
    return text;
}

/* Declares the buffers aligned to a cache line, in `inside`, and returns the condition on which they exist. */
static const char *append_allocation(GString *out, GString *inside, Writer *writer, const char *valid)
{
    const char *allocated = valid;
    for (unsigned b = 0; b < writer->buffers->len; b++) {
        const Buffer *buffer = g_ptr_array_index(writer->buffers, b);
        const char *bytes = writer_region_name(writer, buffer->name, "_bytes");
        const char *memory = writer_region_name(writer, buffer->name, "_memory");
        g_string_append_printf(out, "const double %s = %s * (double)sizeof(%s) + 64;\n", bytes, buffer->elements,
                               buffer->type);
        g_string_append_printf(out,
                               "char *const %s =\n    %s && %s < " MAX_SCRATCH_BYTES
                               " ? (char *)__builtin_malloc((__SIZE_TYPE__)%s) : (char *)0;\n",
                               memory, allocated, bytes, bytes);
        g_string_append_printf(inside, "%s *const %s = (%s *)(void *)(%s + (-(__UINTPTR_TYPE__)%s & 63));\n",
                               buffer->type, buffer->name, buffer->type, memory, memory);
        g_string_append_printf(writer->postamble, "__builtin_free(%s);\n", memory);
        allocated = memory;
    }
    return allocated;
}

/* The inside of the block that replaces the region. */
static void append_choice(GString *block, Writer *writer, const char *original)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) inside = g_string_new(NULL);
    g_string_append(out, writer->preamble->str);
    const char *valid = writer_region_name(writer, "applies", "");
    g_string_append_printf(out, "const int %s = %s;\n", valid, conjunction(writer, " &&\n    "));
    /* Left to guess, gcc takes the original loops for cold beside the streamed ones, and does not align them. */
    const char *choice = append_allocation(out, inside, writer, valid);
    g_string_append_printf(out, streams_are_chosen(writer) ? "if (__builtin_expect(!!(%s), 0)) {\n" : "if (%s) {\n",
                           choice);
    append_indented(out, "    ", inside->str);
    append_indented(out, "    ", writer->body->str);
    g_autofree char *pruned = prune_constants(out->str);
    g_string_append_printf(block, "%s} else {\n", pruned);
    append_indented(block, "    ", original);
    g_string_append_printf(block, "}\n%s", writer->postamble->str);
}

/* The white space that starts the region's first line. */
static char *margin_of(const char *text, const Region *region)
{
    size_t start = region->begin;
    while (start > 0 && text[start - 1] != '\n')
        start--;
    return g_strndup(text + start, strspn(text + start, " \t"));
}

/* The region's text without its margin, in lines that end in \n. */
static char *original_lines(const char *text, const Region *region, const char *margin)
{
    g_autoptr(GString) original = g_string_new_len(text + region->begin, (gssize)(region->end - region->begin));
    g_string_replace(original, "\r\n", "\n", 0);
    g_auto(GStrv) lines = g_strsplit(original->str, "\n", -1);
    for (char **line = lines + 1; *line; line++)
        if (g_str_has_prefix(*line, margin) && !g_str_has_suffix(line[-1], "\\"))
            memmove(*line, *line + strlen(margin), strlen(*line) - strlen(margin) + 1);
    return g_strjoinv("\n", lines);
}

static void append_region(GString *file, const NestPlan *plan, unsigned r, const EmitRequest *request)
{
    const char *text = plan->function->text;
    const Region *region = g_ptr_array_index(plan->function->regions, r);
    g_autoptr(GString) inside = g_string_new(NULL);
    if (!append_summary(inside, plan, region, request)) {
        g_string_append_len(file, text + region->begin, (gssize)(region->end - region->begin));
        return;
    }
    if (request->knobs)
        g_string_append_printf(inside, "extern long %s[];\n", request->knobs);
    g_autoptr(Writer) writer = writer_new(plan, region, request);
    require_streams(writer);
    require_sizes(writer);
    write_copies_in(writer);
    write_parts(writer, g_ptr_array_index(plan->roots, r));
    write_copies_out(writer);
    write_stream_fence(writer);
    g_autofree char *margin = margin_of(text, region);
    if (request->is_bare) {
        g_assert(writer->preamble->len == 0 && writer->buffers->len == 0);
        g_string_append(inside, writer->body->str);
    } else {
        require_frozen_types(writer);
        require_disjoint(writer);
        g_autofree char *original = original_lines(text, region, margin);
        append_choice(inside, writer, original);
    }

    g_autoptr(GString) block = g_string_new("{\n");
    append_indented(block, writer_format(writer, "%s    ", margin), inside->str);
    g_string_append_printf(block, "%s}", margin);
    if (strstr(text, "\r\n"))
        g_string_replace(block, "\n", "\r\n", 0);
    g_string_append(file, block->str);
}

/* An attribute for the function that follows, under a preprocessor condition. */
static void append_attribute(GString *file, const NestPlan *plan, const char *condition, const char *attribute)
{
    const char *end = strstr(plan->function->text, "\r\n") ? "\r\n" : "\n";
    g_string_append_printf(file, "%s%s%s__attribute__((%s))%s#endif%s",
                           file->len > 0 && file->str[file->len - 1] != '\n' ? end : "", condition, end, attribute, end,
                           end);
}

/* Without this, clang splits vectors in two on the CPUs for which it prefers 256 bits, and runs out of registers. */
static void append_width_request(GString *file, const NestPlan *plan, const EmitRequest *request)
{
    bool is_wide = false;
    for (unsigned b = 0; b < plan->bands->len; b++)
        is_wide |= request->transforms[b].vectors > 0 &&
                   request->transforms[b].lanes > lanes_per_vector(g_ptr_array_index(plan->bands, b), 32);
    if (is_wide)
        append_attribute(file, plan, "#ifdef __clang__", "__min_vector_width__(512)");
}

/* Within L1, a short loop that straddles two lines of code can take twice as long, and the new loops move the original
 * ones. Before version 12, this attribute made gcc forget flags from the command line. */
static void append_alignment_request(GString *file, const NestPlan *plan, const EmitRequest *request)
{
    if (!request->stream_conditions || g_hash_table_size(request->stream_conditions) == 0)
        return;
    append_attribute(file, plan, "#if __GNUC__ >= 12 && !defined(__clang__)", "__optimize__(\"align-loops=64\")");
}

/* Appends the text from `copied` to the end of the function's last region, and returns where that is. */
static size_t append_function(GString *file, size_t copied, const NestPlan *plan, const EmitRequest *request)
{
    const Function *function = plan->function;
    if (function->regions->len == 0)
        return copied;
    g_string_append_len(file, function->text + copied, (gssize)(function->begin - copied));
    copied = function->begin;
    append_width_request(file, plan, request);
    append_alignment_request(file, plan, request);
    for (unsigned r = 0; r < function->regions->len; r++) {
        const Region *region = g_ptr_array_index(function->regions, r);
        g_string_append_len(file, function->text + copied, (gssize)(region->begin - copied));
        append_region(file, plan, r, request);
        copied = region->end;
    }
    return copied;
}

/* The definitions go first, where none of the file's macros or conditionals can touch them. */
static void insert_stream_stores(GString *file, const char *original)
{
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    const char *definitions = resource_text("harness/runtime/stream_stores.h");
    g_autoptr(GString) text = g_string_new(definitions);
    g_string_append_c(text, '\n');
    if (strstr(original, "\r\n"))
        g_string_replace(text, "\n", "\r\n", 0);
    if (!strstr(original, text->str))
        g_string_insert(file, g_str_has_prefix(original, BYTE_ORDER_MARK) ? sizeof BYTE_ORDER_MARK - 1 : 0, text->str);
}

char *nest_plans_emit(const NestPlan *const *plans, const EmitRequest *requests, unsigned count)
{
    const char *original = plans[0]->function->text;
    GString *file = g_string_new(NULL);
    size_t copied = 0;
    bool streams = false;
    for (unsigned p = 0; p < count; p++) {
        copied = append_function(file, copied, plans[p], &requests[p]);
        for (unsigned b = 0; b < plans[p]->bands->len; b++)
            streams |= requests[p].transforms[b].streamed != 0;
    }
    g_string_append(file, original + copied);
    if (streams)
        insert_stream_stores(file, original);
    return g_string_free(file, false);
}

char *nest_plan_emit(const NestPlan *plan, const EmitRequest *request)
{
    return nest_plans_emit(&plan, request, 1);
}

bool nest_plan_can_be_bare(const NestPlan *plan)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, plan->temporaries);
    for (void *temporary = NULL; g_hash_table_iter_next(&each, NULL, &temporary);)
        if (((const Temporary *)temporary)->rank > 0)
            return false;
    return true;
}

void nest_plan_knobs(const NestPlan *plan, const EmitRequest *request, long *values)
{
    unsigned count = 0;
    for (unsigned r = 0; r < plan->reshapings->len; r++) {
        const Reshaping *reshaping = g_ptr_array_index(plan->reshapings, r);
        for (unsigned axis = 0; axis < reshaping->axis_count && count < request->knob_count; axis++)
            values[count++] = reshaping->sizes[axis];
    }
    for (unsigned b = 0; b < plan->bands->len; b++)
        for (unsigned loop = 0; loop < MAX_DEPTH && count < request->knob_count; loop++)
            if (request->transforms[b].tiles[loop] > 0)
                values[count++] = request->transforms[b].tiles[loop];
}
