#include "nest/emit/types.h"

#include "nest/emit/prune.h"

#include <string.h>

bool types_may_vary(const Region *region)
{
    for (unsigned a = 0; a < region->arrays->len; a++)
        if (((const Array *)g_ptr_array_index(region->arrays, a))->variable->type_varies)
            return true;
    return false;
}

/* Something of the variable's type that is valid where the region starts. */
static const char *specimen(Writer *writer, const Variable *variable)
{
    if (variable->private_depth > 0)
        return writer_format(writer, "(%s)0", variable->type_text);
    const char *text = variable->name;
    for (unsigned s = 0; s < variable->rank; s++)
        text = writer_format(writer, "%s[0]", text);
    return text;
}

/* Flags also decide whether a plain char has a sign. */
static const char *type_of_elements(Writer *writer, const Variable *variable, const char *prefix)
{
    if (!variable->type_varies && value_type_bytes(variable->type) > 1)
        return value_type_name(variable->type);
    return writer_format(writer, "__typeof__(%s%s)", prefix, specimen(writer, variable));
}

const char *element_type(Writer *writer, const Variable *variable)
{
    return type_of_elements(writer, variable, "");
}

const char *writable_element_type(Writer *writer, const Variable *variable)
{
    return type_of_elements(writer, variable, "(void)0, ");
}

/* The floating array whose spelling stands for all of its type. */
static const Variable *representative(const Region *region, ValueType type)
{
    for (unsigned a = 0; a < region->arrays->len && value_type_is_floating(type); a++) {
        const Variable *variable = ((const Array *)g_ptr_array_index(region->arrays, a))->variable;
        if (variable->type == type && variable->type_varies && variable->rank > 0)
            return variable;
    }
    return NULL;
}

/* `before` name `after` is the typedef. */
static const char *declare(Writer *writer, const char *stem, const char *suffix, const char *before, const char *after)
{
    const char *key = writer_format(writer, "type %s%s", before, after);
    const char *name = g_hash_table_lookup(writer->shared, key);
    if (!name) {
        g_autofree char *identifier = g_strdelimit(g_strdup(stem), " ", '_');
        name = writer_region_name(writer, identifier, suffix);
        g_string_append_printf(writer->preamble, "typedef %s %s%s;\n", before, name, after);
        writer_share(writer, key, name);
    }
    return name;
}

const char *scalar_type(Writer *writer, ValueType type)
{
    const Variable *model = representative(writer->region, type);
    if (!model)
        return value_type_name(type);
    /* The comma drops a const. */
    const char *name = declare(writer, model->name, "_type",
                               writer_format(writer, "__typeof__((void)0, %s)", specimen(writer, model)), "");
    writer_require(writer, writer_format(writer, "(%s)0.5 > 0", name));
    return name;
}

const char *vector_type(Writer *writer, ValueType type, unsigned lanes)
{
    const char *element = scalar_type(writer, type);
    return declare(writer, element, writer_format(writer, "_x%u", lanes), element,
                   writer_format(writer,
                                 " __attribute__((__vector_size__(%u * sizeof(%s)), __aligned__(1), __may_alias__))",
                                 lanes, element));
}

/* `unused` is for clang, which needs none to shuffle. */
const char *mask_type(Writer *writer, ValueType type, unsigned lanes)
{
    const char *vector = vector_type(writer, type, lanes);
    return declare(writer, vector, "_mask", writer_format(writer, "__typeof__(((%s){0} < (%s){0})[0])", vector, vector),
                   writer_format(writer, " __attribute__((__vector_size__(sizeof(%s)), __unused__))", vector));
}

/* Names a macro, which the caller defines in the preamble. */
static const char *define_macro(Writer *writer, const char *key, const char *stem, const char *suffix)
{
    const char *name = writer_region_name(writer, stem, suffix);
    writer_share(writer, key, name);
    g_string_append_printf(writer->postamble, "#undef %s\n", name);
    return name;
}

/* gcc has clang's builtin only from version 12. */
const char *shuffle_macro(Writer *writer, ValueType type, unsigned lanes)
{
    const char *vector = vector_type(writer, type, lanes);
    const char *key = writer_format(writer, "shuffle %s", vector);
    const char *name = g_hash_table_lookup(writer->shared, key);
    if (name)
        return name;
    const char *mask = mask_type(writer, type, lanes);
    name = define_macro(writer, key, vector, "_shuffle");
    g_string_append_printf(writer->preamble,
                           "#ifdef __clang__\n#define %s(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)\n#else\n"
                           "#define %s(a, b, ...) __builtin_shuffle(a, b, (%s){__VA_ARGS__})\n#endif\n",
                           name, name, mask);
    return name;
}

/* Compilers take roots one at a time, for errno's sake. The instruction gets today's type, whatever flags make of the
 * vector's. */
const char *root_macro(Writer *writer, ValueType type, unsigned lanes)
{
    const char *vector = vector_type(writer, type, lanes);
    const char *key = writer_format(writer, "root %s", vector);
    const char *name = g_hash_table_lookup(writer->shared, key);
    if (name)
        return name;
    name = define_macro(writer, key, vector, "_root");
    const bool is_double = type == VALUE_F64;
    const unsigned bytes = lanes * value_type_bytes(type);
    const char *local = writer_region_name(writer, "root", "_lanes");
    const char *head = writer_format(writer,
                                     "#define %s(v) do { %s %s __attribute__((__vector_size__(%u))) = "
                                     "__builtin_convertvector(v, __typeof__(%s)); __asm__(",
                                     name, value_type_name(type), local, bytes, local);
    const char *tail =
        writer_format(writer, "(%s)); v = __builtin_convertvector(%s, %s); } while (0)", local, local, vector);
    GString *text = writer->preamble;
    g_string_append_printf(text, "#if %s\n%s\"vsqrtp%c %%0, %%0\" : \"+%c\"%s\n",
                           bytes == 64                  ? "defined __AVX512F__"
                           : bytes == 16 || bytes == 32 ? "defined __AVX__"
                                                        : "0",
                           head, is_double ? 'd' : 's', bytes == 64 ? 'v' : 'x', tail);
    if (bytes == 16)
        g_string_append_printf(text, "#elif defined __aarch64__\n%s\"fsqrt %%0.%s, %%0.%s\" : \"+w\"%s\n", head,
                               is_double ? "2d" : "4s", is_double ? "2d" : "4s", tail);
    g_string_append_printf(text, "#else\n#define %s(v) v = (%s){", name, vector);
    for (unsigned lane = 0; lane < lanes; lane++)
        g_string_append_printf(text, "%s(%s)__builtin_sqrt((double)v[%u])", lane > 0 ? ", " : "",
                               scalar_type(writer, type), lane);
    g_string_append(text, "}\n#endif\n");
    return name;
}

static void require_type(Writer *writer, const char *text, ValueType type)
{
    const char *name = scalar_type(writer, type);
    const char *same = writer_format(writer, "__builtin_types_compatible_p(__typeof__(%s), %s)", text, name);
    if (type == VALUE_I64 || type == VALUE_U64)
        same = writer_format(writer, "%s || __builtin_types_compatible_p(__typeof__(%s), %s long)", same, text, name);
    writer_require(writer, same);
}

void require_same_type(Writer *writer, const Variable *one, const Variable *other)
{
    if (one->type_varies || other->type_varies || value_type_bytes(one->type) == 1)
        writer_require(writer, writer_format(writer, "__builtin_types_compatible_p(__typeof__(%s), __typeof__(%s))",
                                             specimen(writer, one), specimen(writer, other)));
}

/* A constant that starts with a digit is a literal, whose type is fixed. */
static void require_constant_types(Writer *writer, const Expression *expression)
{
    if (expression->kind == EXPRESSION_CONSTANT && value_type_is_floating(expression->type) &&
        (representative(writer->region, expression->type) || !strchr("0123456789.", expression->text[0])))
        require_type(writer, expression->text, expression->type);
    if (expression->kind == EXPRESSION_CAST && expression->text &&
        strcmp(expression->text, scalar_type(writer, expression->type)) != 0 && value_type_bytes(expression->type) > 1)
        require_type(writer, writer_format(writer, "(%s)0", expression->text), expression->type);
    if (expression->kind == EXPRESSION_CALL && representative(writer->region, expression->type))
        require_type(writer, writer_format(writer, "(%s)0", value_type_name(expression->type)), expression->type);
    for (unsigned o = 0; o < expression->count; o++)
        require_constant_types(writer, expression->operands[o]);
}

void require_types(Writer *writer, const Band *band)
{
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Variable *variable = ((const Operand *)g_ptr_array_index(band->operands, o))->access->array->variable;
        const Variable *model = representative(writer->region, variable->type);
        if (variable != model && (model || variable->type_varies))
            require_type(writer, specimen(writer, variable), variable->type);
    }
    for (unsigned s = 0; s < band->statements->len; s++) {
        require_constant_types(writer, band_statement(band, s)->value);
        if (band_statement(band, s)->condition)
            require_constant_types(writer, band_statement(band, s)->condition);
    }
}

/* Whether the expression has a function, cast or literal that the source does not spell, so that a macro gave it. */
static bool has_frozen_text(const char *source, const Expression *expression)
{
    bool is_frozen = expression->text && expression->kind != EXPRESSION_UNARY &&
                     expression->kind != EXPRESSION_BINARY && !prune_mentions(source, expression->text);
    is_frozen |= expression->is_frozen;
    for (unsigned o = 0; o < expression->count; o++)
        is_frozen |= has_frozen_text(source, expression->operands[o]);
    return is_frozen;
}

void require_frozen_types(Writer *writer)
{
    const Region *region = writer->region;
    g_autofree char *source = g_strndup(writer->plan->function->text + region->begin, region->end - region->begin);
    bool is_frozen = false;
    for (unsigned s = 0; s < region->statements->len; s++) {
        const Statement *statement = g_ptr_array_index(region->statements, s);
        is_frozen |= has_frozen_text(source, statement->value) ||
                     (statement->condition && has_frozen_text(source, statement->condition));
    }
    for (unsigned a = 0; a < region->arrays->len && is_frozen; a++) {
        const Variable *variable = ((const Array *)g_ptr_array_index(region->arrays, a))->variable;
        if (variable->type_varies && value_type_is_floating(variable->type))
            writer_require(writer, writer_format(writer, "__builtin_types_compatible_p(__typeof__(%s), %s)",
                                                 specimen(writer, variable), value_type_name(variable->type)));
    }
}
