#include "nest/read/arguments.h"
#include "workload/kernel_parts.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool parse_real(const char *text, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

/* Takes 1e6 and 300.0 too. A leading zero does not mean octal. */
static bool parse_integer(const char *name, const char *text, long low, long high, long *value, GError **error)
{
    gint64 whole = 0;
    double real = 0;
    if (!parse_real(text, &real) || real != floor(real))
        return fail_input(error, "--set %s=%s: this is not a whole number; write it as in %s=100", name, text, name);
    const bool is_plain = g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &whole, NULL);
    const bool is_exact = is_plain || fabs(real) < 0x1p53;
    *value = is_plain || !is_exact ? whole : (long)real;
    if (!is_exact || *value < low || *value > high)
        return fail_input(error, "--set %s=%s: this is out of range; give a value from %ld to %ld", name, text, low,
                          high);
    return true;
}

/* The fewest digits that give the value back. */
static char *shortest(double value, bool is_single)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (int precision = FLT_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        g_autofree char *format = g_strdup_printf("%%.%dg", precision);
        const double back = g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, format, value), NULL);
        if (is_single ? (float)back == (float)value : back == value)
            break;
    }
    return g_strdup(digits);
}

static char *set_real(Argument *argument, const char *text, GError **error)
{
    const bool is_single = argument->type == VALUE_F32;
    g_autofree char *number = g_strdup(text);
    if (g_str_has_suffix(number, "f") && strchr(number, '.'))
        number[strlen(number) - 1] = '\0';
    double value = 0;
    if (!parse_real(number, &value) || (is_single && fabs(value) > FLT_MAX)) {
        fail_input(error, "--set %s=%s: this is not a finite %s; write it as in %s=1.5", argument->name, text,
                   value_type_name(argument->type), argument->name);
        return NULL;
    }
    char *digits = shortest(is_single ? (double)(float)value : value, is_single);
    argument->value = g_strconcat(digits, strpbrk(digits, ".e") ? "" : ".0", is_single ? "f" : "", NULL);
    return digits;
}

/* Returns the value's canonical spelling. */
static char *set_argument(Kernel *kernel, Argument *argument, const char *text, GError **error)
{
    if (value_type_is_floating(argument->type))
        return set_real(argument, text, error);
    long value = 0;
    if (!parse_integer(argument->name, text, MAX(integer_minimum(argument->type), -G_MAXLONG),
                       integer_maximum(argument->type), &value, error))
        return NULL;
    g_hash_table_insert(kernel->integers, argument->name, g_memdup2(&value, sizeof value));
    argument->value = g_strdup_printf("%ld", value);
    return g_strdup(argument->value);
}

/* The scalar parameters, or only those without a value: as "n, alpha", or as "n=100,alpha=1.5". */
static char *list_scalars(const Kernel *kernel, bool only_missing, bool as_example)
{
    GString *list = g_string_new(NULL);
    for (unsigned a = 0; a < kernel->arguments->len; a++) {
        const Argument *argument = &g_array_index(kernel->arguments, Argument, a);
        if (argument->is_array || (argument->is_global && (only_missing || as_example)) ||
            (only_missing && argument->value))
            continue;
        if (list->len > 0)
            g_string_append(list, as_example ? "," : ", ");
        g_string_append(list, argument->name);
        if (as_example && argument->value)
            g_string_append_printf(list, "=%s", argument->value);
        else if (as_example)
            g_string_append(list, value_type_is_floating(argument->type) ? "=1.5" : "=100");
    }
    return g_string_free(list, false);
}

static bool fail_unknown(const Kernel *kernel, const char *name, GError **error)
{
    const Function *function = kernel->function;
    g_autofree char *scalars = list_scalars(kernel, false, false);
    return fail_at(error, function->path, function->line,
                   "--set names `%s`, which is no parameter of %s; its scalars are: %s (give a macro with --cflags -D)",
                   name, function->name, *scalars ? scalars : "none");
}

static bool apply_one(Kernel *kernel, char *setting, char **spellings, long *lengths, GError **error)
{
    char *equals = strchr(setting, '=');
    if (!equals && g_ascii_isdigit(*setting))
        return fail_input(error,
                          "--set: a comma comes before `%s`, and commas separate settings; write numbers with a "
                          "decimal point and no separators, as in n=1000,alpha=1.5",
                          setting);
    if (!equals || strchr(equals + 1, '='))
        return fail_input(error, "--set: `%s` is not one NAME=VALUE; write it as in n=1000,alpha=1.5", setting);
    *equals = '\0';
    const char *name = g_strstrip(setting);
    for (unsigned a = 0; a < kernel->arguments->len; a++) {
        Argument *argument = &g_array_index(kernel->arguments, Argument, a);
        if (strcmp(argument->name, name) != 0)
            continue;
        if (spellings[a])
            return fail_input(error, "--set gives `%s` twice; keep one", name);
        const char *text = g_strstrip(equals + 1);
        if (!argument->is_array)
            spellings[a] = set_argument(kernel, argument, text, error);
        else if (parse_integer(name, text, 0, G_MAXLONG, &lengths[a], error))
            spellings[a] = g_strdup_printf("%ld", lengths[a]);
        return spellings[a];
    }
    return fail_unknown(kernel, name, error);
}

static bool is_set_by_init(const Kernel *kernel, unsigned argument)
{
    for (unsigned i = 0; i < kernel->init_arguments->len; i++) {
        const InitArgument *bound = &g_array_index(kernel->init_arguments, InitArgument, i);
        if (bound->argument == argument && bound->is_by_address)
            return true;
    }
    return false;
}

/* Gives the scalars that still have no value the one that the file's own calls pass. */
static void apply_calls(Kernel *kernel, const Signature *signature, char **spellings)
{
    const Function *function = kernel->function;
    g_auto(Passed) passed = function_passed(function, signature->parameters);
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned a = 0; a < signature->parameters; a++) {
        Argument *argument = &g_array_index(kernel->arguments, Argument, a);
        const bool is_left_to_init = is_set_by_init(kernel, a);
        const bool is_arbitrary = value_type_is_floating(argument->type) && (passed.line > 0 || is_left_to_init);
        /* Like the arrays' values, these are near 1 and differ. */
        g_autofree char *arbitrary = is_arbitrary ? shortest(1 + 0.125 * (1 + a % 7), true) : NULL;
        const char *value = passed.values[a] ? passed.values[a] : arbitrary;
        if (argument->is_array || argument->value || !value)
            continue;
        spellings[a] = set_argument(kernel, argument, value, NULL);
        if (spellings[a] && !is_left_to_init)
            g_string_append_printf(list, "%s%s=%s%s", list->len > 0 ? ", " : "", argument->name, spellings[a],
                                   passed.values[a] ? "" : " (arbitrary)");
    }
    if (list->len > 0)
        kernel->assumed = g_strdup_printf("%s:%u: from this call, %s gets %s; --set gives other values", function->path,
                                          passed.line, function->name, list->str);
}

/* A global that the program sets before the call would otherwise be 0, and its loops empty. */
static void apply_assignments(Kernel *kernel, const Signature *signature, char **spellings)
{
    const Function *function = kernel->function;
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned a = signature->parameters; a < kernel->arguments->len && !kernel->init; a++) {
        Argument *argument = &g_array_index(kernel->arguments, Argument, a);
        const Symbol *symbol = &g_array_index(signature->symbols, Symbol, a);
        if (argument->is_array || argument->value || symbol->has_initialiser || symbol->is_written)
            continue;
        g_auto(Passed) assigned = function_assigned(function, argument->name);
        spellings[a] = assigned.values[0] ? set_argument(kernel, argument, assigned.values[0], NULL) : NULL;
        g_string_append_printf(list, "%s%s=%s", list->len > 0 ? ", " : "", argument->name,
                               spellings[a] ? spellings[a] : "0 (as the program starts)");
    }
    if (list->len == 0)
        return;
    g_autofree char *before = kernel->assumed;
    kernel->assumed =
        g_strdup_printf("%s%s%s:%u: the globals of %s are %s; --set gives other values", before ? before : "",
                        before ? ". " : "", function->path, function->line, function->name, list->str);
}

bool kernel_apply_settings(Kernel *kernel, const Signature *signature, const char *set, long *lengths, GError **error)
{
    for (unsigned a = 0; a < kernel->arguments->len; a++)
        lengths[a] = -1;
    g_autoptr(GPtrArray) spellings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(spellings, (int)kernel->arguments->len);
    g_auto(GStrv) settings = g_strsplit(set ? set : "", ",", -1);
    for (char **setting = settings; *setting; setting++)
        if (*g_strstrip(*setting) && !apply_one(kernel, *setting, (char **)spellings->pdata, lengths, error))
            return false;

    g_autofree char *unset = list_scalars(kernel, true, false);
    if (*unset)
        apply_calls(kernel, signature, (char **)spellings->pdata);
    g_autofree char *missing = list_scalars(kernel, true, false);
    g_autofree char *example = list_scalars(kernel, false, true);
    if (*missing)
        return fail_at(error, kernel->function->path, kernel->function->line,
                       "%s has no value for %s; give one with --set, as in --set %s", kernel->function->name, missing,
                       example);
    apply_assignments(kernel, signature, (char **)spellings->pdata);
    GString *canonical = g_string_new(NULL);
    for (unsigned a = 0; a < kernel->arguments->len; a++)
        if (spellings->pdata[a])
            g_string_append_printf(canonical, "%s%s=%s", canonical->len ? "," : "",
                                   g_array_index(kernel->arguments, Argument, a).name, (char *)spellings->pdata[a]);
    kernel->settings = g_string_free(canonical, false);
    return true;
}
