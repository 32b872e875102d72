#include "vliw/simulator/steps.h"

enum { SYSTEM_ARGUMENTS = 4 };

static void add_register(uint64_t set[SET_WORDS], unsigned reg)
{
    set[reg / WORD_BITS % SET_WORDS] |= (uint64_t)(reg != REGISTER_ZERO) << reg % WORD_BITS;
}

static void note_registers(BundleSteps *bundle, const Operation *operation)
{
    add_register(bundle->reads, operation->a);
    add_register(bundle->reads, operation->b);
    add_register(bundle->reads, operation->c);
    for (unsigned i = 0; operation->opcode == OP_SYSTEM && i < SYSTEM_ARGUMENTS; i++)
        add_register(bundle->reads, REGISTER_ARGUMENT + i);
    add_register(bundle->touches, operation->result);
    for (unsigned word = 0; word < SET_WORDS; word++)
        bundle->touches[word] |= bundle->reads[word];
}

typedef struct {
    const Image *image;
    const VliwMachine *machine;
    BundleSteps *bundles;
    GArray *steps;
} Decoder;

static bool may_branch(const Image *image, uint32_t bundle)
{
    const Operation *first = &image->operations[image->bundles[bundle].first];
    for (unsigned i = 0; i < image->bundles[bundle].count; i++)
        if (opcode_unit(first[i].opcode) == UNIT_BRANCH)
            return true;
    return false;
}

/* Most results are ready in time whatever happens, and then need no watching. */
static bool may_be_read_early(const Decoder *decoder, uint32_t bundle, unsigned reg, unsigned latency)
{
    for (uint32_t next = bundle + 1; next < bundle + latency && next < decoder->image->bundle_count; next++)
        if (may_branch(decoder->image, next - 1) ||
            decoder->bundles[next].reads[reg / WORD_BITS % SET_WORDS] >> reg % WORD_BITS & 1)
            return true;
    return false;
}

static void add_operation(const Decoder *decoder, uint32_t bundle, const Operation *operation)
{
    const Step step = {.constant = operation->constant,
                       .bundle = bundle,
                       .site = operation->site,
                       .opcode = operation->opcode,
                       .result = operation->result == REGISTER_ZERO ? SINK : operation->result,
                       .a = operation->a,
                       .b = operation->b,
                       .c = operation->c,
                       .is_dismissible = operation->is_dismissible};
    g_array_append_val(decoder->steps, step);
    const ExecutionUnit unit = opcode_unit(operation->opcode);
    const unsigned latency = unit == UNIT_ALU ? decoder->machine->alu_latency : decoder->machine->multiply_latency;
    if (unit <= UNIT_MULTIPLY && step.result != SINK && may_be_read_early(decoder, bundle, step.result, latency)) {
        const Step delay = {
            .constant = (int32_t)latency, .bundle = bundle, .opcode = STEP_DELAY, .result = step.result};
        g_array_append_val(decoder->steps, delay);
    }
}

/* Loads come before stores, and branches last. */
static bool must_follow(const Operation *later, const Operation *earlier)
{
    if (opcode_unit(later->opcode) == UNIT_BRANCH)
        return opcode_unit(earlier->opcode) != UNIT_BRANCH || earlier->order < later->order;
    return opcode_is_store(later->opcode) &&
           (opcode_is_load(earlier->opcode) || (opcode_is_store(earlier->opcode) && earlier->order < later->order));
}

static bool reads(const Operation *operation, unsigned reg)
{
    return reg != REGISTER_ZERO && (operation->a == reg || operation->b == reg || operation->c == reg);
}

/* One that may go next; if possible, one whose result none of the others reads. */
static unsigned choose_next(const Operation *left, unsigned count, bool *needs_copy)
{
    unsigned fallback = 0;
    for (unsigned i = 0; i < count; i++) {
        bool is_held = false, is_read = false;
        for (unsigned other = 0; other < count; other++) {
            is_held |= other != i && must_follow(&left[i], &left[other]);
            is_read |= other != i && reads(&left[other], left[i].result);
        }
        if (!is_held && !is_read) {
            *needs_copy = false;
            return i;
        }
        fallback = is_held ? fallback : i;
    }
    *needs_copy = true;
    return fallback;
}

static void add_bundle(const Decoder *decoder, uint32_t bundle)
{
    const Bundle *source = &decoder->image->bundles[bundle];
    g_assert(source->count > 0 && source->count <= VLIW_MOST_WIDTH);
    Operation left[VLIW_MOST_WIDTH];
    memcpy(left, &decoder->image->operations[source->first], source->count * sizeof *left);
    BundleSteps *decoded = &decoder->bundles[bundle];
    decoded->first_step = decoder->steps->len;
    if (bundle == 0 || decoded->last_line != decoded[-1].last_line)
        g_array_append_vals(decoder->steps, &(Step){.bundle = bundle, .opcode = STEP_FETCH}, 1);
    if (decoded->touches[1])
        g_array_append_vals(decoder->steps, &(Step){.bundle = bundle, .opcode = STEP_WATCH}, 1);
    const guint first = decoder->steps->len;
    for (unsigned count = source->count; count > 0; count--) {
        bool needs_copy;
        const unsigned next = choose_next(left, count, &needs_copy);
        const Operation operation = left[next];
        memmove(&left[next], &left[next + 1], (count - next - 1) * sizeof *left);
        if (needs_copy) {
            const Step copy = {.bundle = bundle, .result = (uint8_t)(FIRST_COPY + count), .a = operation.result};
            g_array_append_val(decoder->steps, copy);
            for (Operation *other = left; other < left + count - 1; other++) {
                other->a = other->a == copy.a ? copy.result : other->a;
                other->b = other->b == copy.a ? copy.result : other->b;
                other->c = other->c == copy.a ? copy.result : other->c;
            }
        }
        add_operation(decoder, bundle, &operation);
    }
    g_array_index(decoder->steps, Step, first).watched = decoded->touches[1] ? 0 : decoded->touches[0];
}

Steps steps_decode(const Image *image, const VliwMachine *machine)
{
    const Decoder decoder = {image, machine, g_new0(BundleSteps, image->bundle_count + 1),
                             g_array_new(false, false, sizeof(Step))};
    const unsigned per_line = machine->instruction_cache.line_bytes / OPERATION_BYTES;
    for (uint32_t b = 0; b < image->bundle_count; b++) {
        const Bundle *bundle = &image->bundles[b];
        decoder.bundles[b].first_line = bundle->first / per_line;
        decoder.bundles[b].last_line = (bundle->first + bundle->count - 1) / per_line;
        for (unsigned i = 0; i < bundle->count; i++)
            note_registers(&decoder.bundles[b], &image->operations[bundle->first + i]);
    }
    for (uint32_t f = 0; f < image->function_count; f++)
        for (uint32_t b = 0; b < image->functions[f].bundle_count; b++)
            decoder.bundles[image->functions[f].first_bundle + b].function = f;
    for (uint32_t b = 0; b < image->bundle_count; b++)
        add_bundle(&decoder, b);
    const Step end = {.bundle = image->bundle_count, .opcode = OP_TRAP};
    g_array_append_val(decoder.steps, end);
    return (Steps){(Step *)(void *)g_array_free(decoder.steps, false), decoder.bundles};
}

void steps_clear(Steps *steps)
{
    g_clear_pointer(&steps->steps, g_free);
    g_clear_pointer(&steps->bundles, g_free);
}
