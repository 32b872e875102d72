#include "nest/affine.h"
#include "nest/count.h"
#include "workload/kernel_parts.h"

#include <math.h>
#include <string.h>

static const Symbol *symbol_at(const Signature *signature, unsigned index)
{
    return &g_array_index(signature->symbols, Symbol, index);
}

static bool add_argument(Kernel *kernel, const Symbol *symbol, GError **error)
{
    const Function *function = kernel->function;
    const DataType *type = &symbol->type;
    if (type->problem)
        return fail_at(error, function->path, symbol->is_global ? function->line : symbol->line,
                       "`%s` is %s%s, which cannot be filled in; wrap %s in a function that takes numbers and arrays "
                       "of numbers",
                       symbol->name, type->rank > 0 && !strstr(type->problem, "pointer") ? "an array of what is " : "",
                       type->problem, function->name);
    if (symbol->is_global && type->is_pointer && kernel->init)
        return fail_at(error, function->path, function->line,
                       "%s uses the global pointer `%s`, which --init could point anywhere; leave out --init, or make "
                       "it a parameter",
                       function->name, symbol->name);
    const Argument argument = {.name = g_strdup(symbol->name),
                               .type = type->element,
                               .is_global = symbol->is_global,
                               .is_global_pointer = symbol->is_global && type->is_pointer,
                               .is_array = type->rank > 0,
                               .is_const = type->is_const};
    g_array_append_val(kernel->arguments, argument);
    return true;
}

static bool add_arguments(Kernel *kernel, const Signature *signature, GError **error)
{
    for (unsigned s = 0; s < signature->symbols->len; s++)
        if (!add_argument(kernel, symbol_at(signature, s), error))
            return false;
    kernel->returns_value = signature->returns_value;
    kernel->return_type = signature->result.element;
    return !signature->returns_value || data_type_is_number(&signature->result) ||
           fail_at(error, kernel->function->path, signature->line,
                   "the result of %s is not a number, so it cannot be compared; wrap it in a function that returns "
                   "a number or nothing",
                   kernel->function->name);
}

/* With the integers known, more loops may be understood. */
static void read_again(Kernel *kernel, Function *function, Signature *signature)
{
    const Valuation valuation = kernel_valuation(kernel);
    bool is_understood = function->refusals->len == 0;
    for (unsigned r = 0; r < function->regions->len; r++)
        is_understood &= region_admits(&valuation, function->regions->pdata[r]);
    if (!is_understood) {
        function_read_again(function, kernel->integers);
        signature_clear(signature);
        *signature = function_signature(function);
    }
    kernel->may_index_by_data = function->refusals->len > 0;
    for (unsigned s = 0; s < signature->symbols->len; s++) {
        const Symbol *symbol = symbol_at(signature, s);
        g_array_index(kernel->arguments, Argument, s).is_written = symbol->is_written;
        kernel->may_index_by_data |= symbol->type.rank > 0 && !symbol->is_understood;
    }
}

static bool is_passed_alike(const Argument *argument, const DataType *type)
{
    return !type->problem && type->element == argument->type && (type->rank > 0) == argument->is_array;
}

static bool bind_init_parameter(Kernel *kernel, const Symbol *parameter, GError **error)
{
    const Function *function = kernel->function;
    for (unsigned a = 0; a < kernel->arguments->len; a++) {
        const Argument *argument = &g_array_index(kernel->arguments, Argument, a);
        if (strcmp(argument->name, parameter->name) != 0)
            continue;
        const DataType *type = &parameter->type;
        const InitArgument bound = {a, !argument->is_array && value_type_is_floating(argument->type) &&
                                           type->rank == 1 && !type->problem && type->element == argument->type};
        g_array_append_val(kernel->init_arguments, bound);
        return bound.is_by_address || is_passed_alike(argument, type) ||
               fail_at(error, function->path, parameter->line,
                       "`%s` has one type in %s and another in %s; make them the same", parameter->name, kernel->init,
                       function->name);
    }
    return fail_at(error, function->path, parameter->line,
                   "%s takes `%s`, which %s does not have; parameters of --init are matched by name", kernel->init,
                   parameter->name, function->name);
}

static bool bind_init(Kernel *kernel, GError **error)
{
    g_auto(Signature) init = {0};
    if (!signature_find(kernel->function, kernel->init, &init, error))
        return false;
    for (unsigned p = 0; p < init.parameters; p++)
        if (!bind_init_parameter(kernel, symbol_at(&init, p), error))
            return false;
    return true;
}

Valuation kernel_valuation(const Kernel *kernel)
{
    return (Valuation){kernel->function, kernel->integers, .globals_are_pristine = !kernel->init};
}

static isl_set *bound_sizes(const Kernel *kernel, const Region *region, bool only_exact)
{
    const Valuation valuation = kernel_valuation(kernel);
    return ranges_of_sizes(&valuation, region, only_exact);
}

isl_set *kernel_sizes(const Kernel *kernel, const Region *region)
{
    return bound_sizes(kernel, region, true);
}

isl_set *kernel_size_ranges(const Kernel *kernel, const Region *region)
{
    return bound_sizes(kernel, region, false);
}

static double operations_in_region(const Kernel *kernel, const Region *region)
{
    g_autoptr(isl_set) sizes = kernel_sizes(kernel, region);
    double operations = region->is_enclosed ? NAN : 0;
    for (unsigned s = 0; s < region->statements->len; s++)
        operations += count_operations(region->statements->pdata[s], sizes);
    return operations;
}

/* NaN if they cannot be counted. */
static double operations_in_call(const Kernel *kernel)
{
    const Function *function = kernel->function;
    double operations = function->refusals->len > 0 ? NAN : 0;
    for (unsigned r = 0; !isnan(operations) && r < function->regions->len; r++)
        operations += operations_in_region(kernel, function->regions->pdata[r]);
    return operations;
}

static void argument_clear(void *data)
{
    Argument *argument = data;
    g_free(argument->name);
    g_free(argument->value);
}

Kernel *kernel_load(const KernelRequest *request, const Toolchain *toolchain, GError **error)
{
    const ReadRequest source = {request->path,     request->text,
                                request->function, (const char *const *)toolchain->cflags,
                                request->init,     request->reads_openmp};
    Function *function = function_read(&source, error);
    if (!function)
        return NULL;
    g_autoptr(Kernel) kernel = g_new(Kernel, 1);
    *kernel = (Kernel){.function = function,
                       .toolchain = toolchain,
                       .arguments = g_array_new(false, false, sizeof(Argument)),
                       .init = g_strdup(request->init),
                       .init_arguments = g_array_new(false, false, sizeof(InitArgument)),
                       .integers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_array_set_clear_func(kernel->arguments, argument_clear);
    g_auto(Signature) signature = function_signature(function);
    g_autofree long *lengths = g_new(long, signature.symbols->len);
    if (!add_arguments(kernel, &signature, error) || (kernel->init && !bind_init(kernel, error)) ||
        !kernel_apply_settings(kernel, &signature, request->set, lengths, error))
        return NULL;
    read_again(kernel, function, &signature);
    if (!kernel_find_shapes(kernel, &signature, lengths, error))
        return NULL;
    kernel->needs_init = kernel->init && !signature.is_complete;
    const double operations = operations_in_call(kernel);
    kernel->is_counted = !isnan(operations);
    kernel->operations = kernel->is_counted ? operations : 0;
    return g_steal_pointer(&kernel);
}

void kernel_free(Kernel *kernel)
{
    if (!kernel)
        return;
    function_free((Function *)(uintptr_t)kernel->function);
    g_hash_table_unref(kernel->integers);
    g_array_unref(kernel->arguments);
    g_array_unref(kernel->init_arguments);
    g_free(kernel->init);
    g_free(kernel->assumed);
    g_free(kernel->settings);
    g_free(kernel);
}

bool kernel_accepts(const Kernel *kernel, const char *path, const char *text, const Toolchain *toolchain,
                    GError **error)
{
    const Function *function = kernel->function;
    const Toolchain *used = toolchain ? toolchain : kernel->toolchain;
    const ReadRequest request = {path, text, function->name, .cflags = (const char *const *)used->cflags};
    g_auto(Signature) other = {0};
    if (!signature_read(&request, &other, error))
        return false;
    unsigned parameters = 0;
    while (parameters < kernel->arguments->len && !g_array_index(kernel->arguments, Argument, parameters).is_global)
        parameters++;
    if (other.parameters != parameters)
        return fail_at(error, path, other.line, "%s has %u parameters here and %u in %s; give both the same",
                       function->name, other.parameters, parameters, function->path);
    for (unsigned p = 0; p < parameters; p++)
        if (!is_passed_alike(&g_array_index(kernel->arguments, Argument, p), &symbol_at(&other, p)->type))
            return fail_at(error, path, symbol_at(&other, p)->line,
                           "parameter %u of %s, `%s`, has another type in %s; give both the same", p + 1,
                           function->name, symbol_at(&other, p)->name, function->path);
    const bool returns_alike =
        other.returns_value == kernel->returns_value &&
        (!other.returns_value || (data_type_is_number(&other.result) && other.result.element == kernel->return_type));
    return returns_alike || fail_at(error, path, other.line, "%s returns another type in %s; give both the same",
                                    function->name, function->path);
}
