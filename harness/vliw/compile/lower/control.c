/* A function's blocks, branches and phis.
 *
 * Each phi has an inbox, which its predecessors write just before they branch and which it then copies. That is right
 * on every edge without splitting any, and coalescing removes most of the copies. */
#include "vliw/compile/lower/lower.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>

enum { MOST_OPERATIONS = 200000, CASES_IN_A_ROW = 3 };

uint32_t label_number(LLVMBasicBlockRef block)
{
    uint32_t number = 0;
    for (; block; block = LLVMGetPreviousBasicBlock(block))
        number++;
    return number;
}

static uint32_t block_index(const Lowering *lowering, LLVMBasicBlockRef block)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(lowering->blocks, block));
}

static Register inbox_of(Lowering *lowering, LLVMValueRef phi)
{
    if (!g_hash_table_contains(lowering->inboxes, phi)) {
        g_hash_table_insert(lowering->inboxes, phi, GUINT_TO_POINTER(lowering->emitter.function->register_count));
        for (unsigned w = words_in(lower_bits(lowering, LLVMTypeOf(phi))); w > 0; w--)
            emit_new_register(&lowering->emitter);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(lowering->inboxes, phi));
}

static Words read_inbox(Lowering *lowering, LLVMValueRef phi)
{
    Words value = lower_blank(lowering, LLVMTypeOf(phi));
    for (unsigned w = 0; w < words_in(value.bits); w++) {
        value.word[w] = emit_snapshot(&lowering->emitter, inbox_of(lowering, phi) + w);
        g_hash_table_add(lowering->emitter.carried, GUINT_TO_POINTER(value.word[w].reg));
    }
    return value;
}

static void fill_inboxes(Lowering *lowering, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    for (LLVMValueRef phi = LLVMGetFirstInstruction(to); LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != from)
            edge++;
        const Words value = lower_operand(lowering, phi, edge);
        for (unsigned w = 0; w < words_in(value.bits); w++)
            emit_copy(&lowering->emitter, inbox_of(lowering, phi) + w, value.word[w]);
    }
}

/* Equality is rare, and so is a negative number; otherwise the `then` side comes first, as in the source. */
static bool is_true_likelier(LLVMValueRef condition)
{
    if (!LLVMIsAICmpInst(condition))
        return true;
    const LLVMIntPredicate test = LLVMGetICmpPredicate(condition);
    return test != LLVMIntEQ && !(test == LLVMIntSLT && LLVMIsNull(LLVMGetOperand(condition, 1)));
}

static void lower_branch(Lowering *lowering, LLVMValueRef branch)
{
    const uint32_t first = block_index(lowering, LLVMGetSuccessor(branch, 0));
    if (!LLVMIsConditional(branch)) {
        emit_jump(&lowering->emitter, first);
        return;
    }
    LLVMValueRef condition = LLVMGetCondition(branch);
    const uint32_t second = block_index(lowering, LLVMGetSuccessor(branch, 1)), here = lowering->emitter.block;
    const bool goes_back = first <= here || second <= here;
    emit_branch(&lowering->emitter, lower_value(lowering, condition).word[0], first, second,
                goes_back ? first <= here : is_true_likelier(condition));
}

typedef struct {
    Words value; /* extended with zeros */
    uint32_t block;
} Case;

static int compare_cases(const void *first, const void *second)
{
    const Words *x = &((const Case *)first)->value, *y = &((const Case *)second)->value;
    for (unsigned w = words_in(x->bits); w-- > 0;)
        if (x->word[w].constant != y->word[w].constant)
            return x->word[w].constant < y->word[w].constant ? -1 : 1;
    return 0;
}

static void search_cases(Emitter *emitter, const Words *value, const Case *cases, size_t count, uint32_t otherwise)
{
    if (count == 0) {
        emit_jump(emitter, otherwise);
        return;
    }
    const size_t half = count > CASES_IN_A_ROW ? count / 2 : 0;
    const uint32_t rest = blocks_add(emitter->function->blocks, 0);
    if (half == 0) {
        emit_branch(emitter, words_compare(emitter, OP_EQ, value, &cases[0].value), cases[0].block, rest, false);
    } else {
        const uint32_t below = blocks_add(emitter->function->blocks, 0);
        emit_branch(emitter, words_compare(emitter, OP_LTU, value, &cases[half].value), below, rest, true);
        emit_into(emitter, below);
        search_cases(emitter, value, cases, half, otherwise);
    }
    emit_into(emitter, rest);
    search_cases(emitter, value, cases + MAX(half, 1), count - MAX(half, 1), otherwise);
}

static LLVMValueRef case_value(LLVMValueRef choice, unsigned successor)
{
#if LLVM_VERSION_MAJOR >= 22
    return LLVMGetSwitchCaseValue(choice, successor);
#else
    return LLVMGetOperand(choice, 2 * successor);
#endif
}

/* A switch, or a goto through a pointer, whose first destination then serves as the default. */
static void lower_choice(Lowering *lowering, LLVMValueRef choice)
{
    const unsigned count = LLVMGetNumSuccessors(choice);
    g_autofree Case *cases = g_new(Case, count);
    for (unsigned s = 1; s < count; s++) {
        LLVMBasicBlockRef destination = LLVMGetSuccessor(choice, s);
        cases[s].block = block_index(lowering, destination);
        cases[s].value = LLVMIsASwitchInst(choice) ? lower_value(lowering, case_value(choice, s))
                                                   : words_from(WORD_BITS, literal(label_number(destination)));
    }
    qsort(cases + 1, count - 1, sizeof *cases, compare_cases);
    const Words given = lower_operand(lowering, choice, 0);
    const Words value = words_resize(&lowering->emitter, &given, given.bits, EXTENDED_ZERO);
    search_cases(&lowering->emitter, &value, cases + 1, count - 1, block_index(lowering, LLVMGetSuccessor(choice, 0)));
}

static void lower_terminator(Lowering *lowering, LLVMValueRef terminator, LLVMOpcode opcode)
{
    g_autoptr(GHashTable) served = g_hash_table_new(NULL, NULL);
    for (unsigned s = 0; s < LLVMGetNumSuccessors(terminator); s++)
        if (g_hash_table_add(served, LLVMGetSuccessor(terminator, s)))
            fill_inboxes(lowering, LLVMGetInstructionParent(terminator), LLVMGetSuccessor(terminator, s));

    if (opcode == LLVMRet)
        lower_return(lowering, terminator);
    else if (LLVMIsABranchInst(terminator))
        lower_branch(lowering, terminator);
    else if (LLVMGetNumSuccessors(terminator) == 0)
        emit_raw(&lowering->emitter, (Instruction){.opcode = OP_TRAP});
    else if (opcode == LLVMSwitch || opcode == LLVMIndirectBr)
        lower_choice(lowering, terminator);
    else
        lower_refuse(lowering, "the model has neither exceptions nor `asm goto`; write it in plain C");
}

/* Copying a floating-point value is only copying its bits, as when a structure that holds one is assigned. */
static bool uses_floating_point(Lowering *lowering, LLVMValueRef instruction, LLVMOpcode opcode)
{
    const bool only_moves = opcode == LLVMLoad || opcode == LLVMStore || opcode == LLVMPHI || opcode == LLVMSelect ||
                            opcode == LLVMBitCast || opcode == LLVMRet;
    bool has_floating = false;
    const int count = LLVMGetNumOperands(instruction);
    for (int i = 0; i <= count; i++) {
        LLVMTypeRef type = LLVMTypeOf(i < count ? LLVMGetOperand(instruction, (unsigned)i) : instruction);
        has_floating |= is_floating(type);
        if (LLVMTypeIsSized(type))
            lower_bits(lowering, type);
    }
    return has_floating && !only_moves;
}

/* Many an integer program has a line of statistics that it seldom prints, so only running one is refused. */
static Words stop_at_floating_point(Lowering *lowering, LLVMValueRef instruction)
{
    lower_library_call(lowering, "__vliw_floating_point", NULL, 0, 0);
    return lower_blank(lowering, LLVMTypeOf(instruction));
}

static void move_to(Lowering *lowering, LLVMValueRef instruction)
{
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    lower_set_line(lowering, file, length, LLVMGetDebugLocLine(instruction));
}

static void lower_block(Lowering *lowering, LLVMBasicBlockRef block)
{
    emit_into(&lowering->emitter, block_index(lowering, block));
    for (LLVMValueRef step = LLVMGetFirstInstruction(block); step; step = LLVMGetNextInstruction(step)) {
        const LLVMOpcode opcode = LLVMGetInstructionOpcode(step);
        move_to(lowering, step);
        const bool is_refused = uses_floating_point(lowering, step, opcode);
        if (lowering->emitter.emitted > MOST_OPERATIONS)
            lower_refuse(lowering, "%s has more than %d operations; split it", name_of(lowering->subject),
                         MOST_OPERATIONS);
        if (lowering->error)
            return;
        if (LLVMIsATerminatorInst(step)) {
            lower_terminator(lowering, step, opcode);
        } else {
            const Words value = is_refused          ? stop_at_floating_point(lowering, step)
                                : opcode == LLVMPHI ? read_inbox(lowering, step)
                                                    : lower_expression(lowering, step, opcode);
            lower_define(lowering, step, &value);
        }
    }
}

/* The reachable blocks, each before those that lead to it other than round a loop. */
static GPtrArray *blocks_in_postorder(LLVMValueRef function)
{
    GPtrArray *finished = g_ptr_array_new();
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_autoptr(GHashTable) exits_tried = g_hash_table_new(NULL, NULL);
    for (g_ptr_array_add(path, LLVMGetEntryBasicBlock(function)); path->len > 0;) {
        LLVMBasicBlockRef block = path->pdata[path->len - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        const unsigned tried = GPOINTER_TO_UINT(g_hash_table_lookup(exits_tried, block));
        g_hash_table_insert(exits_tried, block, GUINT_TO_POINTER(tried + 1));
        if (tried == LLVMGetNumSuccessors(terminator))
            g_ptr_array_add(finished, g_ptr_array_remove_index(path, path->len - 1));
        else if (!g_hash_table_contains(exits_tried, LLVMGetSuccessor(terminator, tried)))
            g_ptr_array_add(path, LLVMGetSuccessor(terminator, tried));
    }
    return finished;
}

/* Locals lie above the outgoing arguments, so the size of those must be known first. */
static void survey_frame(Lowering *lowering, LLVMBasicBlockRef block)
{
    for (LLVMValueRef step = LLVMGetFirstInstruction(block); step; step = LLVMGetNextInstruction(step)) {
        if (LLVMIsAAllocaInst(step) && !is_fixed_alloca(step))
            lowering->emitter.function->moves_stack = true;
        if (!LLVMIsACallInst(step) || LLVMIsAIntrinsicInst(step))
            continue;
        move_to(lowering, step);
        const uint32_t bytes = align_up(lower_outgoing_bytes(lowering, step), STACK_ALIGNMENT);
        lowering->outgoing_bytes = MAX(lowering->outgoing_bytes, bytes);
    }
}

void lower_body(Lowering *lowering)
{
    Emitter *emitter = &lowering->emitter;
    lower_parameters(lowering);
    emit_jump(emitter, 1);

    const Emitter at_top = *emitter;
    g_autoptr(GPtrArray) blocks = blocks_in_postorder(lowering->subject);
    lowering->outgoing_bytes = 0;
    for (unsigned b = blocks->len; b-- > 0;) {
        g_hash_table_insert(lowering->blocks, blocks->pdata[b],
                            GUINT_TO_POINTER(blocks_add(emitter->function->blocks, 0)));
        survey_frame(lowering, blocks->pdata[b]);
    }
    *emitter = at_top;
    emitter->function->frame_bytes = lowering->outgoing_bytes;
    for (unsigned b = blocks->len; b-- > 0 && !lowering->error;)
        lower_block(lowering, blocks->pdata[b]);
}
