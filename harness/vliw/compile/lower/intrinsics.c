/* LLVM's built-in functions: those that the optimiser makes of plain C, and the common __builtin ones. */
#include "vliw/compile/lower/lower.h"

#include <string.h>

typedef struct {
    Lowering *lowering;
    Emitter *emitter;
    LLVMValueRef call;
    Words x, y, z; /* its first arguments */
    Opcode opcode; /* and the rest of its row in the table */
    bool is_signed;
} Use;

static Words ignore(const Use *use)
{
    return lower_blank(use->lowering, LLVMTypeOf(use->call));
}

static Words first_argument(const Use *use)
{
    return use->x;
}

static Words apply(const Use *use)
{
    return words_apply(use->emitter, use->opcode, &use->x, &use->y);
}

static Words absolute(const Use *use)
{
    const Words zero = words_literal(use->x.bits, 0), negated = words_apply(use->emitter, OP_SUB, &zero, &use->x);
    return words_apply(use->emitter, OP_MAX, &use->x, &negated);
}

static Words three_way(const Use *use)
{
    const Operand above = words_compare(use->emitter, use->is_signed ? OP_GT : OP_GTU, &use->x, &use->y);
    const Operand below = words_compare(use->emitter, use->is_signed ? OP_LT : OP_LTU, &use->x, &use->y);
    const Words sign = words_from(WORD_BITS, emit(use->emitter, OP_SUB, above, below));
    return words_resize(use->emitter, &sign, ignore(use).bits, EXTENDED_SIGN);
}

/* The operation in enough bits that it cannot overflow. An unsigned product is not negative there. */
static Words exact(const Use *use)
{
    unsigned bits = use->opcode == OP_MUL ? 2 * use->x.bits : use->x.bits + 2;
    if (bits > MOST_WORDS * WORD_BITS)
        lower_refuse(use->lowering, "the model cannot check so wide an integer for overflow; use a narrower one");
    bits = MIN(words_in(bits), MOST_WORDS) * WORD_BITS;
    const Words x = words_resize(use->emitter, &use->x, bits, extension_for(use->is_signed));
    const Words y = words_resize(use->emitter, &use->y, bits, extension_for(use->is_signed));
    return words_apply(use->emitter, use->opcode, &x, &y);
}

static Operand overflows(const Use *use, const Words *whole, Words *wrapped)
{
    *wrapped = words_resize(use->emitter, whole, use->x.bits, extension_for(use->is_signed));
    const Words again = words_resize(use->emitter, wrapped, whole->bits, extension_for(use->is_signed));
    return words_compare(use->emitter, OP_NE, whole, &again);
}

static Words with_overflow(const Use *use)
{
    const Words whole = exact(use);
    Words pair;
    const Operand flag = overflows(use, &whole, &pair);
    pair.word[words_in(use->x.bits)] = flag;
    pair.bits = ignore(use).bits;
    return pair;
}

static Words saturate(const Use *use)
{
    Emitter *emitter = use->emitter;
    if (!use->is_signed) {
        const Words room = use->opcode == OP_ADD ? words_apply_literal(emitter, OP_XOR, &use->x, -1) : use->x;
        const Words step = words_apply(emitter, OP_MINU, &use->y, &room);
        return words_apply(emitter, use->opcode, &use->x, &step);
    }
    const Words whole = exact(use), ones = words_literal(use->x.bits, -1);
    Words wrapped;
    const Operand flag = overflows(use, &whole, &wrapped);
    const Words largest = words_apply_literal(emitter, OP_SHR, &ones, 1);
    const Words sign = words_apply_literal(emitter, OP_SAR, &use->x, use->x.bits - 1);
    const Words limit = words_apply(emitter, OP_XOR, &largest, &sign);
    return words_select(emitter, flag, &limit, &wrapped);
}

/* Shifts x and y as one number, and keeps the half that the bits move into. */
static Words funnel(const Use *use)
{
    Emitter *emitter = use->emitter;
    const unsigned bits = use->x.bits;
    const bool is_left = use->opcode == OP_SHL;
    const Operand given = words_resize(emitter, &use->z, bits, EXTENDED_ZERO).word[0];
    const Operand turns = emit(emitter, OP_MUL, word_divide(emitter, given, bits, false), literal(bits));
    const Operand within =
        bits & (bits - 1) ? emit(emitter, OP_SUB, given, turns) : emit(emitter, OP_AND, given, literal(bits - 1));
    const Words amount = words_from(bits, within);
    const Words own = words_apply(emitter, use->opcode, is_left ? &use->x : &use->y, &amount);

    /* A shift by the whole width is not defined, so an unknown amount takes two. */
    const unsigned first = is_literal(within) && within.constant != 0 ? 0 : 1;
    const Words rest = words_from(bits, emit(emitter, OP_SUB, literal(bits - first), within));
    const Words begun = words_apply_literal(emitter, is_left ? OP_SHR : OP_SHL, is_left ? &use->y : &use->x, first);
    const Words entering = words_apply(emitter, is_left ? OP_SHR : OP_SHL, &begun, &rest);
    return words_apply(emitter, OP_OR, &own, &entering);
}

/* Exchanges neighbouring groups of `group` bits, then pairs of those, up to words; then the words. */
static Words reverse_groups(const Use *use, unsigned group)
{
    Emitter *emitter = use->emitter;
    const unsigned count = words_in(use->x.bits);
    Words reversed = {.bits = count * WORD_BITS};
    for (unsigned w = 0; w < count; w++) {
        Operand word = use->x.word[count - 1 - w];
        for (unsigned size = group; size < WORD_BITS; size *= 2) {
            const Operand mask = literal(UINT32_MAX / ((UINT32_C(1) << size) + 1));
            const Operand up = emit(emitter, OP_SHL, emit(emitter, OP_AND, word, mask), literal(size));
            word = emit(emitter, OP_OR, up, emit(emitter, OP_AND, emit(emitter, OP_SHR, word, literal(size)), mask));
        }
        reversed.word[w] = word;
    }
    reversed = words_apply_literal(emitter, OP_SHR, &reversed, reversed.bits - use->x.bits);
    reversed.bits = use->x.bits;
    return reversed;
}

static Words reverse_bytes(const Use *use)
{
    return reverse_groups(use, 8);
}

static Words reverse_bits(const Use *use)
{
    return reverse_groups(use, 1);
}

static Words count_ones(const Use *use)
{
    Emitter *emitter = use->emitter;
    const Words x = words_resize(emitter, &use->x, use->x.bits, EXTENDED_ZERO);
    Operand total = literal(0);
    for (unsigned w = 0; w < words_in(x.bits); w++) {
        Operand sums = x.word[w];
        for (unsigned size = 1; size < 8; size *= 2) {
            const Operand mask = literal(UINT32_MAX / ((UINT32_C(1) << size) + 1));
            const Operand odd = emit(emitter, OP_AND, emit(emitter, OP_SHR, sums, literal(size)), mask);
            sums = emit(emitter, OP_ADD, odd, emit(emitter, OP_AND, sums, mask));
        }
        sums = emit(emitter, OP_SHR, emit(emitter, OP_MUL, sums, literal(0x01010101)), literal(24));
        total = emit(emitter, OP_ADD, total, sums);
    }
    return words_from(x.bits, total);
}

/* Those that lead, counted from the top of the last word. */
static Operand spare_zeros(Emitter *emitter, const Words *given)
{
    const Words x = words_resize(emitter, given, given->bits, EXTENDED_ZERO);
    Operand zeros = emit(emitter, OP_CLZ, x.word[0], literal(0));
    for (unsigned w = 1; w < words_in(x.bits); w++) {
        const Operand here = emit(emitter, OP_CLZ, x.word[w], literal(0));
        zeros = emit_select(emitter, x.word[w], here, emit(emitter, OP_ADD, zeros, literal(WORD_BITS)));
    }
    return zeros;
}

static Words leading_zeros(const Use *use)
{
    const unsigned bits = use->x.bits, padding = words_in(bits) * WORD_BITS - bits;
    return words_from(bits, emit(use->emitter, OP_SUB, spare_zeros(use->emitter, &use->x), literal(padding)));
}

static Words trailing_zeros(const Use *use)
{
    const Words less = words_apply_literal(use->emitter, OP_SUB, &use->x, 1);
    const Words inverse = words_apply_literal(use->emitter, OP_XOR, &use->x, -1);
    const Words below = words_apply(use->emitter, OP_AND, &less, &inverse);
    const Operand all = literal(words_in(below.bits) * WORD_BITS);
    return words_from(below.bits, emit(use->emitter, OP_SUB, all, spare_zeros(use->emitter, &below)));
}

static Words fill(const Use *use, const char *routine)
{
    const Operand arguments[] = {use->x.word[0], use->y.word[0], use->z.word[0]};
    if (!lower_short_fill(use->lowering, use->call, strcmp(routine, "memset") != 0))
        lower_library_call(use->lowering, routine, arguments, G_N_ELEMENTS(arguments), 0);
    return ignore(use);
}

static Words copy_memory(const Use *use)
{
    return fill(use, "memcpy");
}

static Words move_memory(const Use *use)
{
    return fill(use, "memmove");
}

static Words set_memory(const Use *use)
{
    return fill(use, "memset");
}

static Operand touch(const Use *use, Opcode opcode, unsigned argument, Operand value)
{
    const uint32_t site = lower_new_site(use->lowering, opcode_is_store(opcode), false);
    const Place place = lower_place(use->lowering, LLVMGetOperand(use->call, argument), NULL);
    return lower_access(use->lowering, opcode, lower_word(use->lowering, use->call, argument), value, place, site);
}

static Words prefetch(const Use *use)
{
    touch(use, OP_PREFETCH, 0, literal(0));
    return ignore(use);
}

/* A va_list is a pointer to the next argument. */
static Words start_arguments(const Use *use)
{
    touch(use, OP_STW, 0, use->lowering->variadic_arguments);
    return ignore(use);
}

static Words copy_arguments(const Use *use)
{
    touch(use, OP_STW, 0, touch(use, OP_LDW, 1, literal(0)));
    return ignore(use);
}

static Words save_stack(const Use *use)
{
    return words_from(WORD_BITS, emit_snapshot(use->emitter, REGISTER_STACK));
}

static Words restore_stack(const Use *use)
{
    emit_copy(use->emitter, REGISTER_STACK, use->x.word[0]);
    return ignore(use);
}

static Words trap(const Use *use)
{
    emit_raw(use->emitter, (Instruction){.opcode = OP_TRAP});
    return ignore(use);
}

static const struct {
    const char *name; /* without "llvm." and the types that follow */
    Words (*lower)(const Use *use);
    Opcode opcode;
    bool is_signed;
} intrinsics[] = {
    {"lifetime", ignore, OP_TRAP, false},
    {"dbg", ignore, OP_TRAP, false},
    {"assume", ignore, OP_TRAP, false},
    {"invariant", ignore, OP_TRAP, false},
    {"experimental.noalias", ignore, OP_TRAP, false},
    {"sideeffect", ignore, OP_TRAP, false},
    {"donothing", ignore, OP_TRAP, false},
    {"va_end", ignore, OP_TRAP, false},
    {"expect", first_argument, OP_TRAP, false},
    {"threadlocal", first_argument, OP_TRAP, false},
    {"ptrmask", apply, OP_AND, false},
    {"smin", apply, OP_MIN, true},
    {"smax", apply, OP_MAX, true},
    {"umin", apply, OP_MINU, false},
    {"umax", apply, OP_MAXU, false},
    {"abs", absolute, OP_TRAP, true},
    {"scmp", three_way, OP_TRAP, true},
    {"ucmp", three_way, OP_TRAP, false},
    {"sadd.with", with_overflow, OP_ADD, true},
    {"uadd.with", with_overflow, OP_ADD, false},
    {"ssub.with", with_overflow, OP_SUB, true},
    {"usub.with", with_overflow, OP_SUB, false},
    {"smul.with", with_overflow, OP_MUL, true},
    {"umul.with", with_overflow, OP_MUL, false},
    {"sadd.sat", saturate, OP_ADD, true},
    {"uadd.sat", saturate, OP_ADD, false},
    {"ssub.sat", saturate, OP_SUB, true},
    {"usub.sat", saturate, OP_SUB, false},
    {"fshl", funnel, OP_SHL, false},
    {"fshr", funnel, OP_SHR, false},
    {"bswap", reverse_bytes, OP_TRAP, false},
    {"bitreverse", reverse_bits, OP_TRAP, false},
    {"ctpop", count_ones, OP_TRAP, false},
    {"ctlz", leading_zeros, OP_TRAP, false},
    {"cttz", trailing_zeros, OP_TRAP, false},
    {"memcpy", copy_memory, OP_TRAP, false},
    {"memmove", move_memory, OP_TRAP, false},
    {"memset", set_memory, OP_TRAP, false},
    {"prefetch", prefetch, OP_TRAP, false},
    {"va_start", start_arguments, OP_TRAP, false},
    {"va_copy", copy_arguments, OP_TRAP, false},
    {"stacksave", save_stack, OP_TRAP, false},
    {"stackrestore", restore_stack, OP_TRAP, false},
    {"trap", trap, OP_TRAP, false},
    {"debugtrap", trap, OP_TRAP, false},
    {"ubsantrap", trap, OP_TRAP, false},
};

Words lower_intrinsic(Lowering *lowering, LLVMValueRef call)
{
    const char *name = name_of(LLVMGetCalledValue(call)) + strlen("llvm.");
    for (size_t i = 0; i < G_N_ELEMENTS(intrinsics); i++) {
        const size_t length = strlen(intrinsics[i].name);
        if (strncmp(name, intrinsics[i].name, length) != 0 || (name[length] != '.' && name[length] != '\0'))
            continue;
        Use use = {lowering, &lowering->emitter, call, .opcode = intrinsics[i].opcode, intrinsics[i].is_signed};
        const unsigned count = intrinsics[i].lower == ignore ? 0 : LLVMGetNumArgOperands(call);
        use.x = count > 0 ? lower_operand(lowering, call, 0) : use.x;
        use.y = count > 1 ? lower_operand(lowering, call, 1) : use.y;
        use.z = count > 2 ? lower_operand(lowering, call, 2) : use.z;
        return intrinsics[i].lower(&use);
    }
    lower_refuse(lowering, "the model lacks the built-in function %s; write it in plain C", name);
    return lower_blank(lowering, LLVMTypeOf(call));
}
