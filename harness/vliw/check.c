#include "vliw/check.h"

__extension__ typedef unsigned __int128 Registers;

/* An operation in its place. An access goes to the value called `base`, plus `offset`. */
typedef struct {
    const Operation *operation;
    uint32_t bundle;
    uint32_t base, offset;
} Placed;

typedef struct {
    const Image *image;
    const VliwMachine *machine;
    Placed *placed;  /* like Image.operations, but each region's in their order */
    Registers *live; /* by bundle that starts a region: what is sure to be read from there on some path */
} Checker;

static Registers only(unsigned reg)
{
    return reg == REGISTER_ZERO ? 0 : (Registers)1 << reg;
}

static Registers sources_of(const Operation *operation)
{
    return only(operation->a) | only(operation->b) | only(operation->c);
}

static bool is_conditional(const Operation *operation)
{
    return operation->opcode == OP_BRANCH || operation->opcode == OP_BRANCH_ZERO;
}

static bool has_target(const Operation *operation)
{
    return is_conditional(operation) ||
           ((operation->opcode == OP_JUMP || operation->opcode == OP_CALL) && operation->a == REGISTER_ZERO);
}

static bool fail_rule(const Image *image, uint32_t bundle, const Operation *one, const char *rule,
                      const Operation *other, GError **error)
{
    const ImageFunction *function = image->functions;
    while (function + 1 < image->functions + image->function_count &&
           bundle - function->first_bundle >= function->bundle_count)
        function++;
    g_autoptr(GString) text = g_string_new("'");
    operation_print(one, text);
    g_string_append_printf(text, "' %s%s", rule, other ? " '" : "");
    if (other) {
        operation_print(other, text);
        g_string_append_c(text, '\'');
    }
    return fail_step(error, "the schedule of %s is unsound: in bundle %u, %s", function->name, bundle, text->str);
}

static const char *broken_resource(const Checker *checker, const Bundle *bundle, const Operation *operation)
{
    const VliwMachine *machine = checker->machine;
    const Image *image = checker->image;
    const unsigned limits[UNIT_COUNT] = {machine->issue_width, machine->multiply_units, machine->memory_units,
                                         machine->branch_units};
    unsigned slot = 0, rivals = 0;
    for (const Operation *other = &image->operations[bundle->first]; other < operation; other++, slot++) {
        rivals += opcode_unit(other->opcode) == opcode_unit(operation->opcode);
        if (other->result == operation->result && operation->result != REGISTER_ZERO)
            return "writes a register that the bundle already writes";
    }
    if (slot >= machine->issue_width)
        return "finds no slot";
    if (rivals >= limits[opcode_unit(operation->opcode)])
        return "finds no unit";
    if (MAX(MAX(operation->result, operation->a), MAX(operation->b, operation->c)) >= machine->registers)
        return "uses a register that the machine lacks";
    if (operation->opcode == OP_SYSTEM && bundle->count > 1)
        return "is not alone";
    const uint32_t target = (uint32_t)operation->constant;
    if (has_target(operation) && (target >= image->bundle_count || !image->bundles[target].starts_region))
        return "leads to no region's start";
    return NULL;
}

static bool check_resources(const Checker *checker, GError **error)
{
    const Image *image = checker->image;
    uint32_t next = 0;
    for (uint32_t b = 0; b < image->bundle_count; b++) {
        const Bundle *bundle = &image->bundles[b];
        if (bundle->first != next || bundle->count == 0 || bundle->count > image->operation_count - next)
            return fail_step(error, "the schedule is unsound: bundle %u is empty or out of place", b);
        for (; next < bundle->first + bundle->count; next++) {
            const char *rule = broken_resource(checker, bundle, &image->operations[next]);
            if (rule)
                return fail_rule(image, b, &image->operations[next], rule, NULL, error);
            checker->placed[next] = (Placed){.operation = &image->operations[next], .bundle = b};
        }
    }
    return true;
}

/* The bundles [first, end) and their operations. */
typedef struct {
    uint32_t first, end;
    Placed *placed;
    uint32_t count;
} Stretch;

static int compare_order(const void *left, const void *right)
{
    const uint32_t one = ((const Placed *)left)->operation->order, other = ((const Placed *)right)->operation->order;
    return (one > other) - (one < other);
}

static void name_addresses(const Stretch *region)
{
    uint32_t bases[VLIW_MOST_REGISTERS], offsets[VLIW_MOST_REGISTERS] = {0}, values = 0;
    for (; values < VLIW_MOST_REGISTERS; values++)
        bases[values] = values;
    for (Placed *placed = region->placed; placed < region->placed + region->count; placed++) {
        const Operation *operation = placed->operation;
        placed->base = bases[operation->a];
        placed->offset = offsets[operation->a] + (uint32_t)operation->constant;
        const bool adds_constant = operation->opcode == OP_ADD && operation->b == REGISTER_ZERO;
        if (operation->result != REGISTER_ZERO) {
            bases[operation->result] = adds_constant ? placed->base : values++;
            offsets[operation->result] = adds_constant ? placed->offset : 0;
        }
    }
}

static GArray *find_regions(const Checker *checker)
{
    const Image *image = checker->image;
    GArray *regions = g_array_new(false, false, sizeof(Stretch));
    for (uint32_t b = 0; b < image->bundle_count;) {
        Stretch region = {.first = b, .placed = &checker->placed[image->bundles[b].first]};
        do
            region.count += image->bundles[b++].count;
        while (b < image->bundle_count && !image->bundles[b].starts_region);
        region.end = b;
        qsort(region.placed, region.count, sizeof *region.placed, compare_order);
        name_addresses(&region);
        g_array_append_val(regions, region);
    }
    return regions;
}

static Registers live_before(const Checker *checker, const Operation *operation, Registers live)
{
    const unsigned count = checker->machine->registers;
    Registers kept = only(REGISTER_STACK);
    const Registers arguments = only(REGISTER_ARGUMENT + REGISTER_ARGUMENTS) - only(REGISTER_ARGUMENT);
    const Registers at_target = has_target(operation) ? checker->live[operation->constant] : 0;
    for (unsigned reg = count - count * 3 / 8; opcode_unit(operation->opcode) == UNIT_BRANCH && reg < count; reg++)
        kept |= only(reg);
    if (operation->opcode == OP_CALL)
        live = (live & kept) | (at_target & arguments) | only(REGISTER_STACK);
    else if (operation->opcode == OP_JUMP)
        live = operation->a == REGISTER_LINK ? kept : at_target;
    else if (operation->opcode == OP_TRAP)
        live = 0;
    else
        live = (live & ~only(operation->result)) | at_target;
    return live | sources_of(operation);
}

static void find_live(const Checker *checker, const GArray *regions)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (guint r = regions->len; r-- > 0;) {
            const Stretch *region = &g_array_index(regions, Stretch, r);
            Registers live = checker->live[region->end];
            for (uint32_t i = region->count; i-- > 0;)
                live = live_before(checker, region->placed[i].operation, live);
            has_grown |= live != checker->live[region->first];
            checker->live[region->first] = live;
        }
    }
}

static unsigned access_bytes(const Operation *operation)
{
    static const unsigned char bytes[OPCODE_COUNT] = {[OP_LDW] = 4,  [OP_LDH] = 2, [OP_LDHU] = 2, [OP_LDB] = 1,
                                                      [OP_LDBU] = 1, [OP_STW] = 4, [OP_STH] = 2,  [OP_STB] = 1};
    return bytes[operation->opcode];
}

static bool overlap(const Placed *one, const Placed *other)
{
    const unsigned bytes = access_bytes(one->operation), others = access_bytes(other->operation);
    return bytes > 0 && others > 0 && one->base == other->base &&
           (other->offset - one->offset < bytes || one->offset - other->offset < others);
}

/* Whether it matters, once the branch is taken, that the operation has run. */
static bool matters_after(const Checker *checker, const Operation *branch, const Operation *operation)
{
    return !is_conditional(branch) || opcode_is_store(operation->opcode) ||
           opcode_unit(operation->opcode) == UNIT_BRANCH || checker->live[branch->constant] & only(operation->result);
}

/* For a pair in which `late` issues no later than `early`, which comes first in the order. */
static const char *broken_dependence(const Checker *checker, const Placed *early, const Placed *late)
{
    const Operation *first = early->operation, *second = late->operation;
    const bool is_reversed = late->bundle < early->bundle;
    if (first->order == second->order)
        return "has the same place in the order as";
    if (sources_of(second) & only(first->result))
        return "reads a register before it is written by";
    if (only(second->result) & only(first->result))
        return "has its result overwritten by the earlier";
    if (is_reversed && only(second->result) & sources_of(first))
        return "overwrites a register before it is read by";
    if (overlap(early, late) && (opcode_is_store(first->opcode) || (is_reversed && opcode_is_store(second->opcode))))
        return "has overtaken an access to the same bytes,";
    const bool may_fault = access_bytes(second) > 0 && !second->is_dismissible;
    const bool are_branches_in_turn = !is_reversed && opcode_unit(second->opcode) == UNIT_BRANCH;
    if (opcode_unit(first->opcode) == UNIT_BRANCH && !are_branches_in_turn &&
        (may_fault || matters_after(checker, first, second)))
        return "runs whatever the outcome of";
    if (is_reversed && opcode_unit(second->opcode) == UNIT_BRANCH && matters_after(checker, second, first))
        return "may leave before";
    return NULL;
}

static bool check_region(const Checker *checker, const Stretch *region, GError **error)
{
    for (const Placed *late = region->placed; late < region->placed + region->count; late++)
        for (const Placed *early = region->placed; early < late; early++) {
            const char *rule = late->bundle <= early->bundle ? broken_dependence(checker, early, late) : NULL;
            if (rule)
                return fail_rule(checker->image, late->bundle, late->operation, rule, early->operation, error);
        }
    return true;
}

bool vliw_check(const Image *image, const VliwMachine *machine, GError **error)
{
    g_autofree Placed *placed = g_new0(Placed, image->operation_count);
    g_autofree Registers *live = g_new0(Registers, image->bundle_count + 1);
    const Checker checker = {image, machine, placed, live};
    if (!check_resources(&checker, error))
        return false;
    g_autoptr(GArray) regions = find_regions(&checker);
    find_live(&checker, regions);
    for (guint r = 0; r < regions->len; r++)
        if (!check_region(&checker, &g_array_index(regions, Stretch, r), error))
            return false;
    return true;
}
