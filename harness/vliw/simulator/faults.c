/* Saying where in its source a run went wrong. */
#include "vliw/simulator/processor.h"

static const char *file_of(const Image *image, const Operation *operation)
{
    return operation->line > 0 && image->files ? image->files[operation->file] : NULL;
}

/* The bundle's access or branch, since nothing else can fail; failing that, the nearest operation with a line. */
static const Operation *operation_at(const Image *image, uint32_t index)
{
    const Bundle *bundle = &image->bundles[MIN(index, image->bundle_count - 1)];
    const Operation *first = &image->operations[bundle->first], *best = first + bundle->count - 1;
    for (ExecutionUnit unit = UNIT_MEMORY; unit <= UNIT_BRANCH; unit++)
        for (const Operation *operation = first; operation < first + bundle->count; operation++)
            if (opcode_unit(operation->opcode) == unit && operation->line > 0)
                return operation;
    while (best > image->operations && best->line == 0 && best + VLIW_MOST_WIDTH > first)
        best--;
    return best;
}

static bool is_users(const Image *image, uint32_t bundle)
{
    const char *file = file_of(image, operation_at(image, bundle));
    return file && !g_str_has_prefix(file, LIBRARY_NAME);
}

static const char *function_at(const Processor *cpu, uint32_t bundle)
{
    return cpu->image->functions[cpu->steps.bundles[bundle].function].name;
}

bool processor_fail(Processor *cpu, uint32_t bundle, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A fault in the C library is put down to the call that led there. */
    uint32_t blamed = bundle;
    for (uint32_t up = 1; up <= MIN(cpu->call_depth, REMEMBERED_CALLS) && !is_users(cpu->image, blamed); up++)
        blamed = cpu->calls[(cpu->call_depth - up) % REMEMBERED_CALLS];
    if (!is_users(cpu->image, blamed))
        return fail_step(&cpu->error, "in %s on the model, %s", function_at(cpu, bundle), what);
    const Operation *operation = operation_at(cpu->image, blamed);
    const bool is_internal = g_str_has_prefix(function_at(cpu, bundle), "__");
    return fail_step(&cpu->error, "%s:%u: in %s on the model, %s", file_of(cpu->image, operation), operation->line,
                     function_at(cpu, is_internal ? blamed : bundle), what);
}

bool processor_fail_access(Processor *cpu, uint32_t bundle, const char *verb, uint32_t address)
{
    if (cpu->registers[REGISTER_STACK] < STACK_ADDRESS)
        return processor_fail(cpu, bundle,
                              "the program overflows its stack of %d MiB; recurse less deeply, or make large arrays "
                              "static",
                              STACK_BYTES >> 20);
    return processor_fail(cpu, bundle, "the program %s address %#x, %s; check the pointer and the subscript", verb,
                          address, address < DATA_ADDRESS ? "through a null pointer" : "which is outside its memory");
}
