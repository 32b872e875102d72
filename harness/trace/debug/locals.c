/* Where a function's variables lie in its frame. */
#include "trace/debug/frames.h"
#include "trace/debug/index.h"

#include <dwarf.h>
#include <gelf.h>

/* Following smaller ones would cost more than it tells. */
enum { LEAST_ARRAY_BYTES = 16, LEAST_RECORD_BYTES = 128 };

typedef struct {
    Symbols *symbols;
    unsigned stack_pointer, frame_pointer; /* DWARF's numbers for them */
    bool has_base;
    FrameVariable base;
    bool takes_scalars;
    GArray *locals;
} Survey;

/* Of an operation that names one of those two registers, or an offset from it. */
static bool read_register(const Survey *survey, const Dwarf_Op *operation, FrameVariable *place)
{
    const unsigned atom = operation->atom;
    guint64 number = G_MAXUINT64;
    place->offset = 0;
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
        number = atom - DW_OP_reg0;
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        number = atom - DW_OP_breg0;
        place->offset = (gint64)operation->number;
    } else if (atom == DW_OP_bregx) {
        number = operation->number;
        place->offset = (gint64)operation->number2;
    }
    place->is_by_frame_pointer = number == survey->frame_pointer;
    return place->is_by_frame_pointer || number == survey->stack_pointer;
}

static bool find_base(Survey *survey, Dwarf_Die function, guint64 pc)
{
    size_t count = 0;
    const Dwarf_Op *base = die_location(&function, DW_AT_frame_base, &count);
    if (!base || base->atom != DW_OP_call_frame_cfa)
        return base && count == 1 && read_register(survey, base, &survey->base);
    Dwarf_Frame *frame = NULL;
    Dwarf_Op *rule = NULL;
    const bool is_found = dwarf_cfi_addrframe(survey->symbols->unwinding, pc, &frame) == 0 &&
                          dwarf_frame_cfa(frame, &rule, &count) == 0 && count == 1 &&
                          read_register(survey, rule, &survey->base);
    free(frame);
    return is_found;
}

static bool read_location(const Survey *survey, const Dwarf_Op *operation, FrameVariable *place)
{
    if (operation->atom != DW_OP_fbreg)
        return operation->atom >= DW_OP_breg0 && read_register(survey, operation, place);
    *place = survey->base;
    place->offset += (gint64)operation->number;
    return survey->has_base;
}

/* Its first place in the frame, if it has several locations in the course of the function. */
static bool locate_local(const Survey *survey, Dwarf_Die *die, FrameVariable *place)
{
    Dwarf_Attribute location;
    Dwarf_Addr base = 0, start = 0, end = 0;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    for (ptrdiff_t next = 0;
         dwarf_attr(die, DW_AT_location, &location) &&
         (next = dwarf_getlocations(&location, next, &base, &start, &end, &operations, &count)) > 0;)
        if (count == 1 && read_location(survey, operations, place))
            return true;
    return false;
}

static void add_local(const Survey *survey, Dwarf_Die *die, const char *function)
{
    FrameVariable local;
    Dwarf_Die type;
    Dwarf_Word bytes = 0;
    if (!locate_local(survey, die, &local) || !dwarf_diename(die) || !die_follow(die, DW_AT_type, &type) ||
        dwarf_aggregate_size(&type, &bytes) != 0 || !bytes)
        return;
    Dwarf_Die bare;
    const bool is_array = dwarf_peel_type(&type, &bare) == 0 && dwarf_tag(&bare) == DW_TAG_array_type &&
                          !dwarf_hasattr(&bare, DW_AT_GNU_vector);
    if (!survey->takes_scalars && bytes < (is_array ? LEAST_ARRAY_BYTES : LEAST_RECORD_BYTES))
        return;
    const DataVariable variable = {.name = dwarf_diename(die),
                                   .storage = STORAGE_STACK,
                                   .place = die_place(survey->symbols, die, function),
                                   .shape = shape_of_type(survey->symbols, type, false),
                                   .bytes = bytes};
    local.variable = symbols_intern(survey->symbols, &variable);
    /* Instances of a template have one place and several sizes. */
    if (local.variable->bytes != bytes) {
        g_ptr_array_add(survey->symbols->memory, g_memdup2(&variable, sizeof variable));
        local.variable = survey->symbols->memory->pdata[survey->symbols->memory->len - 1];
    }
    g_array_append_val(survey->locals, local);
}

/* Variables of different blocks may have the same place, and then the largest stands for all. */
static int by_offset(const void *a, const void *b)
{
    const FrameVariable *left = a, *right = b;
    if (left->is_by_frame_pointer != right->is_by_frame_pointer)
        return left->is_by_frame_pointer ? 1 : -1;
    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return (left->variable->bytes < right->variable->bytes) - (left->variable->bytes > right->variable->bytes);
}

static void drop_overlaps(GArray *locals)
{
    g_array_sort(locals, by_offset);
    for (unsigned i = 1; i < locals->len;) {
        const FrameVariable *local = &g_array_index(locals, FrameVariable, i), *last = local - 1;
        if (local->is_by_frame_pointer == last->is_by_frame_pointer &&
            local->offset < last->offset + (gint64)last->variable->bytes)
            g_array_remove_index(locals, local->variable->bytes > last->variable->bytes ? i - 1 : i);
        else
            i++;
    }
}

const GArray *symbols_frame(Symbols *symbols, guint64 pc)
{
    GElf_Ehdr header;
    const bool is_x86 = gelf_getehdr(symbols->elf, &header) && header.e_machine == EM_X86_64;
    Survey survey = {.symbols = symbols,
                     .stack_pointer = is_x86 ? 7 : 31,
                     .frame_pointer = is_x86 ? 6 : 29,
                     .locals = symbols_new_array(symbols, sizeof(FrameVariable))};
    const CodeFunction *function = symbols_function_at(symbols, pc);
    if (!function)
        return survey.locals;
    survey.has_base = find_base(&survey, function->die, pc);
    g_autofree const char **names = g_new(const char *, function->scopes->len);
    for (unsigned i = 0; i < function->scopes->len; i++) {
        CodeScope scope = g_array_index(function->scopes, CodeScope, i);
        names[i] = i && dwarf_tag(&scope.die) == DW_TAG_lexical_block ? names[scope.parent]
                                                                      : die_function_name(symbols, &scope.die);
        survey.takes_scalars = g_str_equal(names[i], "main");
        Dwarf_Die child;
        FOR_CHILDREN (child, &scope.die)
            if (dwarf_tag(&child) == DW_TAG_variable)
                add_local(&survey, &child, names[i]);
    }
    drop_overlaps(survey.locals);
    return survey.locals;
}
