/* Takes each function through scheduling and allocation, and joins them into an image. */
#include "vliw/compile/ir.h"

/* The first schedule decides what is live when, and so the order of loads. The last one only closes the gaps that
 * allocation leaves and fits in the code that it adds. */
static Routine *compile_function(const Routine *source, const VliwMachine *machine, const LoadPlan *plan)
{
    Routine *function = routine_copy(source);
    const ScheduleRules last_rules = {.machine = machine, .keeps_load_order = true, .is_allocated = true};
    if (function->is_primitive) {
        routine_write_primitive(function, machine);
        routine_schedule(function, &last_rules);
        return function;
    }
    ScheduleRules rules = {.machine = machine};
    if (plan && plan->keeps_load_order && routine_has_longer_loads(function, plan->distances)) {
        routine_schedule(function, &rules);
        rules.keeps_load_order = true;
    }
    if (plan)
        routine_apply_distances(function, plan->distances);
    routine_schedule(function, &rules);
    routine_allocate(function, machine);
    routine_add_frame(function, machine);
    routine_schedule(function, &last_rules);
    return function;
}

typedef struct {
    GArray *operations, *bundles;
    GArray *calls; /* of uint32_t: the operations whose constant is still a function */
} Linker;

static void add_operation(Linker *linker, const Instruction *instruction, uint32_t first_order)
{
    if (instruction->starts_bundle) {
        const Bundle bundle = {.first = linker->operations->len, .starts_region = instruction->starts_region};
        g_array_append_val(linker->bundles, bundle);
    }
    g_array_index(linker->bundles, Bundle, linker->bundles->len - 1).count++;
    const Operation operation = {.opcode = (uint8_t)instruction->opcode,
                                 .result = (uint8_t)instruction->result,
                                 .a = (uint8_t)instruction->a,
                                 .b = (uint8_t)instruction->b,
                                 .c = (uint8_t)instruction->c,
                                 .is_dismissible = instruction->is_dismissible,
                                 .is_spill = instruction->is_spill,
                                 .constant = (int32_t)instruction->constant,
                                 .site = instruction->site,
                                 .order = first_order + instruction->order,
                                 .file = instruction->file,
                                 .line = instruction->line};
    g_array_append_val(linker->operations, operation);
}

static ImageFunction add_vectors(Linker *linker, const VliwProgram *program)
{
    Instruction vector = {.opcode = OP_TRAP, .starts_bundle = true, .starts_region = true};
    add_operation(linker, &vector, 0);
    vector.opcode = OP_JUMP;
    for (unsigned i = 0; i < program->taken->len; i++) {
        vector.constant = g_array_index(program->taken, uint32_t, i);
        g_array_append_val(linker->calls, linker->operations->len);
        add_operation(linker, &vector, linker->operations->len);
    }
    const Routine *vectors = program->functions->pdata[0];
    return (ImageFunction){.name = g_strdup(vectors->name), .bundle_count = linker->bundles->len};
}

static ImageFunction add_function(Linker *linker, const Routine *function)
{
    ImageFunction added = {.name = g_strdup(function->name), .first_bundle = linker->bundles->len};
    g_autofree uint32_t *starts = g_new(uint32_t, function->blocks->len);
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        starts[b] = added.first_bundle + added.bundle_count;
        for (unsigned i = 0; i < block->code->len; i++)
            added.bundle_count += block_at(block, i)->starts_bundle;
    }
    const uint32_t first_order = linker->operations->len;
    for (unsigned b = 0; b < function->blocks->len; b++) {
        const Block *block = routine_block(function, b);
        for (unsigned i = 0; i < block->code->len; i++) {
            Instruction instruction = *block_at(block, i);
            if (goes_to_block(&instruction))
                instruction.constant = starts[instruction.constant];
            if (instruction.opcode == OP_CALL && instruction.a == REGISTER_ZERO)
                g_array_append_val(linker->calls, linker->operations->len);
            added.spills += instruction.is_spill;
            add_operation(linker, &instruction, first_order);
        }
    }
    return added;
}

Image *vliw_compile(const VliwProgram *program, const VliwMachine *machine, const LoadPlan *plan)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(uint32_t));
    Linker linker = {g_array_new(false, false, sizeof(Operation)), g_array_new(false, false, sizeof(Bundle)), calls};
    ImageFunction *functions = g_new(ImageFunction, program->functions->len);
    functions[0] = add_vectors(&linker, program);
    for (unsigned f = 1; f < program->functions->len; f++) {
        g_autoptr(Routine) function = compile_function(program->functions->pdata[f], machine, plan);
        functions[f] = add_function(&linker, function);
    }
    for (unsigned i = 0; i < calls->len; i++) {
        Operation *call = &g_array_index(linker.operations, Operation, g_array_index(calls, uint32_t, i));
        call->constant = (int32_t)functions[call->constant].first_bundle;
    }

    Image *image = g_new(Image, 1);
    *image = (Image){.operation_count = linker.operations->len,
                     .bundle_count = linker.bundles->len,
                     .functions = functions,
                     .function_count = program->functions->len,
                     .sites = g_memdup2(program->sites->data, program->sites->len * sizeof(Site)),
                     .site_count = program->sites->len,
                     .files = g_strdupv((GStrv)program->files->pdata),
                     .entry = functions[program->entry].first_bundle,
                     .data = g_memdup2(program->data->data, program->data->len),
                     .data_bytes = program->data->len,
                     .data_end = program->data_end};
    image->operations = (Operation *)(void *)g_array_free(linker.operations, false);
    image->bundles = (Bundle *)(void *)g_array_free(linker.bundles, false);
    return image;
}
