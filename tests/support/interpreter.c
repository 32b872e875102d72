#include "support/interpreter.h"

#include "nest/affine.h"
#include "support/support.h"

#include <isl/point.h>
#include <math.h>
#include <string.h>

typedef struct {
    const Statement *statement;
    long counters[MAX_DEPTH];
} Instance;

typedef struct {
    isl_set *sizes;
    InterpretedArray *arrays;
    unsigned array_count;
    GArray *instances;
    Instance now;
    GHashTable *scalars; /* variable and iteration -> double */
    GHashTable *names;   /* element -> its subscripts in the form */
} Machine;

static long size_value(const Machine *machine, const Variable *size)
{
    const int at = isl_set_find_dim_by_name(machine->sizes, isl_dim_param, size->text);
    g_autoptr(isl_val) value = isl_set_plain_get_val_if_fixed(machine->sizes, isl_dim_param, (unsigned)at);
    assert_true(isl_val_is_int(value) == isl_bool_true);
    return isl_val_get_num_si(value);
}

static long variable_value(const Machine *machine, const Variable *variable)
{
    for (unsigned d = 0; d < machine->now.statement->depth; d++)
        if (machine->now.statement->loops[d]->counter == variable)
            return machine->now.counters[d];
    return size_value(machine, variable);
}

static long polynomial_value(const Machine *machine, const Polynomial *polynomial)
{
    long sum = 0;
    for (unsigned t = 0; t < polynomial->count; t++) {
        long product = polynomial->terms[t].coefficient;
        for (unsigned f = 0; f < polynomial->terms[t].degree; f++)
            product *= variable_value(machine, polynomial->terms[t].factors[f]);
        sum += product;
    }
    return sum;
}

static double *find_scalar(Machine *machine, const Variable *variable)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%u", variable->id);
    for (unsigned d = 0; d < variable->private_depth; d++)
        g_string_append_printf(key, " %ld", machine->now.counters[d]);
    if (!g_hash_table_contains(machine->scalars, key->str)) {
        const bool is_size = isl_set_find_dim_by_name(machine->sizes, isl_dim_param, variable->text) >= 0;
        const double first = is_size ? (double)size_value(machine, variable) : NAN;
        g_hash_table_insert(machine->scalars, g_strdup(key->str), g_memdup2(&first, sizeof first));
    }
    return g_hash_table_lookup(machine->scalars, key->str);
}

static void check_access(Machine *machine, const Access *access, long element)
{
    g_autoptr(isl_set) here = isl_set_intersect_params(
        isl_set_copy(access->domain ? access->domain : machine->now.statement->domain), isl_set_copy(machine->sizes));
    for (unsigned d = 0; access->domain && d < machine->now.statement->depth; d++)
        here = isl_set_fix_si(here, isl_dim_set, d, (int)machine->now.counters[d]);
    assert_true(!access->domain || isl_set_is_empty(here) == isl_bool_false);

    GString *name = g_string_new(NULL);
    for (unsigned d = 0; d < access->array->rank; d++)
        g_string_append_printf(name, "[%ld]", polynomial_value(machine, &access->subscripts[d]));
    char *key = g_strdup_printf("%s %ld", access->array->variable->name, element);
    const char *known = g_hash_table_lookup(machine->names, key);
    assert_string_equal(known ? known : name->str, name->str);
    g_hash_table_insert(machine->names, key, g_string_free(name, false));
}

static double *find_place(Machine *machine, const Access *access)
{
    const Variable *variable = access->array->variable;
    if (variable->rank == 0)
        return find_scalar(machine, variable);
    InterpretedArray *array = machine->arrays;
    while (strcmp(array->name, variable->name) != 0)
        assert_true(++array < machine->arrays + machine->array_count);
    const long element = polynomial_value(machine, access->source_subscripts);
    check_access(machine, access, element);
    array->lowest = MIN(array->lowest, element);
    array->highest = MAX(array->highest, element);
    return array->origin + element;
}

static double convert(double value, ValueType type)
{
    if (value_type_is_floating(type))
        return type == VALUE_F32 ? (float)value : value;
    return type == VALUE_U8 ? (unsigned char)(long)value : trunc(value);
}

static double apply(const char *symbol, double left, double right)
{
    const struct {
        const char *symbol;
        double result;
    } results[] = {{"+", left + right},   {"-", left - right},        {"*", left * right}, {"/", left / right},
                   {"<", left < right},   {"%", fmod(left, right)},   {">", left > right}, {"==", left == right},
                   {"&&", right != 0},    {"<<", left * exp2(right)}, {"||", right != 0},  {"fmax", fmax(left, right)},
                   {">=", left >= right}, {"sqrt", sqrt(left)}};
    for (size_t r = 0; r < G_N_ELEMENTS(results); r++)
        if (strcmp(results[r].symbol, symbol) == 0)
            return results[r].result;
    g_error("the interpreter has no %s", symbol);
}

static double evaluate(Machine *machine, const Expression *expression)
{
    if (expression->kind == EXPRESSION_CONSTANT)
        return convert(g_ascii_strtod(expression->text, NULL), expression->type);
    if (expression->kind == EXPRESSION_READ)
        return *find_place(machine, expression->access);
    if (expression->kind == EXPRESSION_INDEX)
        return (double)polynomial_value(machine, expression->index);
    const double first = evaluate(machine, expression->operands[0]);
    if (expression->kind == EXPRESSION_CAST)
        return convert(first, expression->type);
    if (expression->kind == EXPRESSION_CONDITIONAL)
        return evaluate(machine, expression->operands[first != 0 ? 1 : 2]);
    if (expression->kind == EXPRESSION_UNARY)
        return expression->text[0] == '-' ? -first : first == 0;
    if (strcmp(expression->text, first != 0 ? "||" : "&&") == 0)
        return first != 0;
    const double second = expression->count > 1 ? evaluate(machine, expression->operands[1]) : 0;
    return convert(apply(expression->text, first, second), expression->type);
}

static isl_stat add_instance(isl_point *point, void *data)
{
    Machine *machine = data;
    for (unsigned d = 0; d < machine->now.statement->depth; d++) {
        g_autoptr(isl_val) value = isl_point_get_coordinate_val(point, isl_dim_set, (int)d);
        machine->now.counters[d] = isl_val_get_num_si(value);
    }
    isl_point_free(point);
    g_array_append_val(machine->instances, machine->now);
    return isl_stat_ok;
}

static int compare_instances(const void *one, const void *other)
{
    const Instance *left = one;
    const Instance *right = other;
    const unsigned depth = MIN(left->statement->depth, right->statement->depth);
    for (unsigned d = 0; d < depth && left->statement->loops[d] == right->statement->loops[d]; d++)
        if (left->counters[d] != right->counters[d])
            return left->counters[d] < right->counters[d] ? -1 : 1;
    return (int)left->statement->number - (int)right->statement->number;
}

void interpret(const Region *region, isl_set *sizes, InterpretedArray *arrays, unsigned array_count)
{
    g_autoptr(GArray) instances = g_array_new(false, false, sizeof(Instance));
    g_autoptr(GHashTable) scalars = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(isl_set) fixed = isl_set_detect_equalities(isl_set_copy(sizes));
    Machine machine = {fixed, arrays, array_count, instances, {0}, scalars, names};
    for (unsigned s = 0; s < region->statements->len; s++) {
        machine.now.statement = region->statements->pdata[s];
        g_autoptr(isl_set) points =
            isl_set_intersect_params(isl_set_copy(machine.now.statement->domain), isl_set_copy(sizes));
        assert_int_equal(isl_set_foreach_point(points, add_instance, &machine), isl_stat_ok);
    }
    g_array_sort(instances, compare_instances);
    for (unsigned i = 0; i < instances->len; i++) {
        machine.now = g_array_index(instances, Instance, i);
        const Statement *statement = machine.now.statement;
        if (statement->condition && evaluate(&machine, statement->condition) == 0)
            continue;
        const double value = evaluate(&machine, statement->value);
        *find_place(&machine, statement->target) = value;
    }
}
