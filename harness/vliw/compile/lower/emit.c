#include "vliw/compile/lower/emit.h"

#include <string.h>

typedef struct {
    uint32_t opcode, a, b, c, constant; /* the key */
    Register result;
    uint32_t block;
} Formula;

static guint formula_hash(gconstpointer key)
{
    const Formula *formula = key;
    return (((formula->opcode * 31 + formula->a) * 8191 + formula->b) * 31 + formula->c) * 8191 + formula->constant;
}

static gboolean formulas_equal(gconstpointer x, gconstpointer y)
{
    return memcmp(x, y, offsetof(Formula, result)) == 0;
}

Emitter emitter_new(Routine *function)
{
    Emitter emitter = {.function = function,
                       .formulas = g_ptr_array_new_with_free_func(g_free),
                       .known = g_hash_table_new(formula_hash, formulas_equal),
                       .carried = g_hash_table_new(NULL, NULL)};
    g_ptr_array_set_size(emitter.formulas, FIRST_VIRTUAL);
    return emitter;
}

void emitter_clear(Emitter *emitter)
{
    g_hash_table_unref(emitter->known);
    g_hash_table_unref(emitter->carried);
    g_ptr_array_unref(emitter->formulas);
}

void emit_into(Emitter *emitter, uint32_t block)
{
    emitter->block = block;
    g_hash_table_remove_all(emitter->known);
}

Register emit_new_register(Emitter *emitter)
{
    g_ptr_array_add(emitter->formulas, NULL);
    return emitter->function->register_count++;
}

void emit_raw(Emitter *emitter, Instruction instruction)
{
    instruction.file = emitter->file;
    instruction.line = emitter->line;
    g_array_append_val(routine_block(emitter->function, emitter->block)->code, instruction);
    emitter->emitted++;
}

void emit_copy(Emitter *emitter, Register to, Operand from)
{
    emit_raw(emitter, (Instruction){.opcode = OP_ADD, .result = to, .a = from.reg, .constant = from.constant});
}

Operand emit_snapshot(Emitter *emitter, Register from)
{
    const Register copy = emit_new_register(emitter);
    emit_copy(emitter, copy, (Operand){from, 0});
    return (Operand){copy, 0};
}

static Operand compute(Emitter *emitter, Opcode opcode, Register a, Operand x, Register c)
{
    Formula wanted = {opcode, a, x.reg, c, x.constant, REGISTER_ZERO, emitter->block};
    const Formula *known = g_hash_table_lookup(emitter->known, &wanted);
    if (known)
        return (Operand){known->result, 0};
    wanted.result = emit_new_register(emitter);
    g_hash_table_add(emitter->known, emitter->formulas->pdata[wanted.result] = g_memdup2(&wanted, sizeof wanted));
    emit_raw(
        emitter,
        (Instruction){.opcode = opcode, .result = wanted.result, .a = a, .b = x.reg, .c = c, .constant = x.constant});
    return (Operand){wanted.result, 0};
}

Register emit_in_register(Emitter *emitter, Operand operand)
{
    return operand.constant == 0 ? operand.reg
                                 : compute(emitter, OP_ADD, operand.reg, literal(operand.constant), REGISTER_ZERO).reg;
}

/* NULL unless the operand is exactly the result of that opcode on a register and a constant. */
static const Formula *formula_of(const Emitter *emitter, Operand operand, Opcode opcode)
{
    const Formula *formula = operand.constant == 0 ? emitter->formulas->pdata[operand.reg] : NULL;
    return formula && formula->opcode == opcode && formula->b == REGISTER_ZERO ? formula : NULL;
}

/* Reading a loop's variable after its next value exists would keep the two from sharing a register. */
static bool may_look_through(const Emitter *emitter, const Formula *formula)
{
    return formula &&
           (formula->block == emitter->block || !g_hash_table_contains(emitter->carried, GUINT_TO_POINTER(formula->a)));
}

Operand emit_unfolded(const Emitter *emitter, Operand operand)
{
    const Formula *sum = formula_of(emitter, (Operand){operand.reg, 0}, OP_ADD);
    return may_look_through(emitter, sum) ? (Operand){sum->a, sum->constant + operand.constant} : operand;
}

bool emit_was(const Emitter *emitter, Operand operand, Opcode opcode, Operand a, uint32_t constant)
{
    const Formula *formula = formula_of(emitter, operand, opcode);
    return formula && a.constant == 0 && formula->a == a.reg && formula->constant == constant;
}

/* The opcode that gives the same with its operands exchanged, or OP_TRAP. */
static Opcode mirrored(Opcode opcode)
{
    static const Opcode pairs[][2] = {{OP_ADD, OP_ADD},   {OP_SUB, OP_RSUB},   {OP_AND, OP_AND}, {OP_OR, OP_OR},
                                      {OP_XOR, OP_XOR},   {OP_MIN, OP_MIN},    {OP_MAX, OP_MAX}, {OP_MINU, OP_MINU},
                                      {OP_MAXU, OP_MAXU}, {OP_EQ, OP_EQ},      {OP_NE, OP_NE},   {OP_LT, OP_GT},
                                      {OP_LE, OP_GE},     {OP_LTU, OP_GTU},    {OP_LEU, OP_GEU}, {OP_MUL, OP_MUL},
                                      {OP_MULH, OP_MULH}, {OP_MULHU, OP_MULHU}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i][0] == opcode || pairs[i][1] == opcode)
            return pairs[i][pairs[i][0] == opcode];
    return OP_TRAP;
}

/* Enough for the constants that arise when wide integers and addresses are taken apart. */
static bool fold_constants(Opcode opcode, uint32_t a, uint32_t x, Operand *result)
{
    const uint32_t values[OPCODE_COUNT] = {
        [OP_ADD] = a + x,         [OP_SUB] = a - x,         [OP_AND] = a & x,
        [OP_OR] = a | x,          [OP_XOR] = a ^ x,         [OP_RSUB] = x - a,
        [OP_SHL] = a << (x & 31), [OP_SHR] = a >> (x & 31), [OP_SAR] = (uint32_t)((int32_t)a >> (x & 31)),
        [OP_MUL] = a * x,         [OP_LTU] = a < x,
    };
    *result = literal(values[opcode]);
    return opcode <= OP_SAR || opcode == OP_MUL || opcode == OP_LTU;
}

static bool fold_with_constant(Emitter *emitter, Opcode opcode, Operand a, uint32_t x, Operand *result)
{
    const bool is_shift = opcode == OP_SHL || opcode == OP_SHR || opcode == OP_SAR;
    if (opcode == OP_ADD || opcode == OP_SUB) {
        Operand sum = x == 0 ? a : emit_unfolded(emitter, a);
        sum.constant += opcode == OP_ADD ? x : -x;
        *result = sum.reg < FIRST_VIRTUAL ? sum : (Operand){emit_in_register(emitter, sum), 0};
    } else if ((x == 0 && (opcode == OP_OR || opcode == OP_XOR)) || (x % 32 == 0 && is_shift) ||
               (x == UINT32_MAX && opcode == OP_AND)) {
        *result = a;
    } else if ((x == 0 && (opcode == OP_AND || opcode == OP_MUL || opcode == OP_LTU)) ||
               (x <= 1 && opcode == OP_MULHU)) {
        *result = literal(0);
    } else if (opcode == OP_MUL && (x & (x - 1)) == 0) {
        *result = emit(emitter, OP_SHL, a, literal((uint32_t)__builtin_ctz(x)));
    } else {
        return false;
    }
    return true;
}

static bool fold_shift_into_sum(Emitter *emitter, Operand shifted, Operand x, Operand *result)
{
    const Formula *shift = formula_of(emitter, shifted, OP_SHL);
    if (!may_look_through(emitter, shift) || shift->constant < 1 || shift->constant > 3)
        return false;
    *result = compute(emitter, OP_SH1ADD + shift->constant - 1, shift->a, x, REGISTER_ZERO);
    return true;
}

Operand emit(Emitter *emitter, Opcode opcode, Operand a, Operand x)
{
    Operand result;
    if (is_literal(a) && is_literal(x) && fold_constants(opcode, a.constant, x.constant, &result))
        return result;
    if (is_literal(a) && !is_literal(x) && mirrored(opcode) != OP_TRAP)
        return emit(emitter, mirrored(opcode), x, a);
    if (equals_literal(a, 0) && opcode >= OP_SHL && opcode <= OP_SAR)
        return a;
    if (is_literal(x) && fold_with_constant(emitter, opcode, a, x.constant, &result))
        return result;
    if (opcode == OP_ADD &&
        (fold_shift_into_sum(emitter, a, x, &result) || fold_shift_into_sum(emitter, x, a, &result)))
        return result;
    if (opcode == OP_ADD)
        return compute(emitter, opcode, a.reg, (Operand){x.reg, a.constant + x.constant}, REGISTER_ZERO);
    return compute(emitter, opcode, emit_in_register(emitter, a), x, REGISTER_ZERO);
}

/* Branches and selects test for zero themselves. */
static Register tested_register(Emitter *emitter, Operand condition, bool *is_inverted)
{
    const Formula *equal = formula_of(emitter, condition, OP_EQ);
    const Formula *test = equal ? equal : formula_of(emitter, condition, OP_NE);
    const bool is_needless = test && test->constant == 0 && test->a >= FIRST_VIRTUAL &&
                             !g_hash_table_contains(emitter->carried, GUINT_TO_POINTER(test->a));
    *is_inverted = is_needless && equal;
    return is_needless ? test->a : emit_in_register(emitter, condition);
}

Operand emit_select(Emitter *emitter, Operand condition, Operand if_true, Operand if_false)
{
    if (is_literal(condition) || (if_true.reg == if_false.reg && if_true.constant == if_false.constant))
        return condition.constant != 0 ? if_true : if_false;
    bool is_inverted;
    const Register tested = tested_register(emitter, condition, &is_inverted);
    return compute(emitter, OP_SELECT, emit_in_register(emitter, is_inverted ? if_false : if_true),
                   is_inverted ? if_true : if_false, tested);
}

void emit_jump(Emitter *emitter, uint32_t block)
{
    emit_raw(emitter, (Instruction){.opcode = OP_JUMP, .constant = block});
}

void emit_branch(Emitter *emitter, Operand condition, uint32_t if_true, uint32_t if_false, bool is_true_likelier)
{
    bool is_inverted;
    const Register tested = tested_register(emitter, condition, &is_inverted);
    emit_raw(emitter, (Instruction){.opcode = is_inverted == is_true_likelier ? OP_BRANCH : OP_BRANCH_ZERO,
                                    .a = tested,
                                    .constant = is_true_likelier ? if_false : if_true});
    emit_jump(emitter, is_true_likelier ? if_true : if_false);
}
