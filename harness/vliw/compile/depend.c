#include "vliw/compile/depend.h"

enum { INDEPENDENT = -1, AT_ENTRY = -1 };

/* An address as a distance from the value that `writer`, or the code before the region, left in a register. */
typedef struct {
    Register base;
    int writer;
    uint32_t offset;
} Address;

typedef struct {
    const Region *region;
    const Liveness *liveness;
    const ScheduleRules *rules;
    Address addresses[LONGEST_REGION]; /* of the memory operations */
} Analysis;

static Address address_of(const Instruction *code, unsigned index)
{
    Address address = {code[index].a, AT_ENTRY, code[index].constant};
    for (unsigned i = index; i-- > 0 && address.base != REGISTER_ZERO;) {
        if (code[i].result != address.base)
            continue;
        if (code[i].opcode != OP_ADD || code[i].b != REGISTER_ZERO || code[i].adds_frame_size) {
            address.writer = (int)i;
            break;
        }
        address.base = code[i].a;
        address.offset += code[i].constant;
    }
    return address;
}

static uint32_t access_bytes(Opcode opcode)
{
    return opcode == OP_LDW || opcode == OP_STW ? 4 : opcode == OP_LDH || opcode == OP_LDHU || opcode == OP_STH ? 2 : 1;
}

bool places_may_overlap(const Place *x, const Place *y)
{
    if (x->kind == OBJECT_SPILLS || y->kind == OBJECT_SPILLS)
        return x->kind == y->kind;
    if (x->kind == OBJECT_CONSTANT || y->kind == OBJECT_CONSTANT || (x->type && y->type && x->type != y->type))
        return false;
    if (x->kind == OBJECT_HIDDEN || y->kind == OBJECT_HIDDEN)
        return x->kind == y->kind && x->object == y->object;
    if (x->kind == OBJECT_UNKNOWN || y->kind == OBJECT_UNKNOWN || x->object == y->object)
        return true;
    return x->kind != OBJECT_PRIVATE && y->kind != OBJECT_PRIVATE &&
           (x->kind == OBJECT_ARGUMENT || y->kind == OBJECT_ARGUMENT);
}

static bool may_overlap(const Analysis *analysis, unsigned i, unsigned j)
{
    const Instruction *code = analysis->region->code;
    const Address *x = &analysis->addresses[i], *y = &analysis->addresses[j];
    if (x->base == y->base && x->writer == y->writer)
        return y->offset - x->offset < access_bytes(code[i].opcode) ||
               x->offset - y->offset < access_bytes(code[j].opcode);
    return places_may_overlap(&code[i].place, &code[j].place);
}

static bool is_source_load(const Instruction *instruction)
{
    return opcode_is_load(instruction->opcode) && instruction->place.kind != OBJECT_SPILLS;
}

static bool is_prefetch_of(const Instruction *prefetch, const Instruction *load)
{
    return prefetch->opcode == OP_PREFETCH && load->opcode != OP_PREFETCH && opcode_is_load(load->opcode) &&
           prefetch->site == load->site && prefetch->a == load->a && prefetch->constant == load->constant;
}

static int memory_cycles(const Analysis *analysis, unsigned i, unsigned j)
{
    const Instruction *early = &analysis->region->code[i], *late = &analysis->region->code[j];
    if (opcode_unit(early->opcode) != UNIT_MEMORY || opcode_unit(late->opcode) != UNIT_MEMORY)
        return INDEPENDENT;
    /* A prefetch that passed its own access could evict the line that the access is about to use. */
    if (early->opcode == OP_PREFETCH || late->opcode == OP_PREFETCH)
        return (early->site == late->site && late->opcode == OP_PREFETCH && late->extra_cycles == 0) ||
                       is_prefetch_of(early, late)
                   ? 0
                   : INDEPENDENT;
    if (!opcode_is_store(early->opcode) && !opcode_is_store(late->opcode))
        return analysis->rules->keeps_load_order && is_source_load(early) && is_source_load(late) ? 0 : INDEPENDENT;
    return !may_overlap(analysis, i, j) ? INDEPENDENT : opcode_is_store(early->opcode) ? 1 : 0;
}

static uint32_t latency(const ScheduleRules *rules, const Instruction *instruction)
{
    if (instruction->result == REGISTER_ZERO)
        return 0;
    if (opcode_is_load(instruction->opcode))
        return rules->machine->load_latency;
    return opcode_unit(instruction->opcode) == UNIT_MULTIPLY ? rules->machine->multiply_latency
                                                             : rules->machine->alu_latency;
}

static bool reads(const Instruction *instruction, Register r)
{
    return r != REGISTER_ZERO && (instruction->a == r || instruction->b == r || instruction->c == r);
}

/* Whether the path that the branch takes can tell if the instruction has run. */
static bool is_seen_from(const Analysis *analysis, const Instruction *branch, const Instruction *instruction)
{
    return opcode_is_store(instruction->opcode) || instruction->place.is_volatile ||
           instruction->result == REGISTER_STACK ||
           set_has(live_at_entry(analysis->liveness, branch->constant), instruction->result);
}

static int control_cycles(const Analysis *analysis, const Instruction *early, const Instruction *late)
{
    if (is_conditional(early))
        return opcode_unit(late->opcode) == UNIT_BRANCH || is_seen_from(analysis, early, late) ? 1 : INDEPENDENT;
    const bool is_needed =
        is_conditional(late) && (early->opcode == OP_PREFETCH || is_seen_from(analysis, late, early));
    return ends_region(late) || is_needed ? 0 : INDEPENDENT;
}

static void add_dependences_on(Region *region, const Analysis *analysis, unsigned i)
{
    const Instruction *early = &region->code[i];
    bool is_overwritten = early->result == REGISTER_ZERO;
    for (unsigned j = i + 1; j < region->count; j++) {
        const Instruction *late = &region->code[j];
        const int control = control_cycles(analysis, early, late), memory = memory_cycles(analysis, i, j);
        int cycles = MAX(control, memory);
        if (reads(early, late->result))
            cycles = MAX(cycles, 0);
        if (!is_overwritten && late->result == early->result)
            cycles = 1;
        const bool is_use = !is_overwritten && reads(late, early->result);
        if (is_use)
            cycles = (int)latency(analysis->rules, early);
        is_overwritten |= late->result == early->result;
        if (cycles != INDEPENDENT) {
            const Dependence dependence = {j, (uint32_t)cycles,
                                           is_use || is_prefetch_of(early, late) ? early->extra_cycles : 0};
            g_array_append_val(region->dependences, dependence);
            region->awaited[j]++;
        }
    }
}

void region_find_dependences(Region *region, const Liveness *liveness, const ScheduleRules *rules)
{
    Analysis analysis;
    analysis.region = region;
    analysis.liveness = liveness;
    analysis.rules = rules;
    for (unsigned i = 0; i < region->count; i++) {
        region->awaited[i] = 0;
        if (opcode_unit(region->code[i].opcode) == UNIT_MEMORY)
            analysis.addresses[i] = address_of(region->code, i);
    }
    g_array_set_size(region->dependences, 0);
    for (unsigned i = 0; i < region->count; i++) {
        region->first[i] = region->dependences->len;
        add_dependences_on(region, &analysis, i);
    }
    region->first[region->count] = region->dependences->len;

    for (unsigned i = region->count; i-- > 0;) {
        uint32_t height = MAX(latency(rules, &region->code[i]), 1) + region->code[i].extra_cycles;
        for (unsigned d = region->first[i]; d < region->first[i + 1]; d++) {
            const Dependence *dependence = region_dependence(region, d);
            height = MAX(height, dependence->cycles + dependence->wished + region->height[dependence->later]);
        }
        region->height[i] = height;
    }
}
