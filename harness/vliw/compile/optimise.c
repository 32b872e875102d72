/* LLVM's passes over the whole program, and the choice of loops to unroll. */
#include "vliw/compile/front.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

enum {
    UNROLLED_INSTRUCTIONS = 192, /* at most, in a loop's body */
    MOST_COPIES = 16,
    MOST_COPIES_OF_UNKNOWN = 8, /* for an unknown trip count, since what is left over runs one at a time */
};

#define NO_UNROLLING "llvm.loop.unroll.disable"

#if LLVM_VERSION_MAJOR < 19
#define LOWER_ATOMIC "loweratomic"
#else
#define LOWER_ATOMIC "lower-atomic"
#endif

static LLVMTargetMachineRef target_machine(GError **error)
{
    static GMutex registry;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry);
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMTargetRef target;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(MODEL_TRIPLE, &target, &message)) {
        fail_step(error, "%s; build with an LLVM that has the RISC-V target, as distributions' do", message);
        LLVMDisposeMessage(message);
        return NULL;
    }
    return LLVMCreateTargetMachine(target, MODEL_TRIPLE, "", "", LLVMCodeGenLevelDefault, LLVMRelocStatic,
                                   LLVMCodeModelDefault);
}

static bool run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef target, GError **error)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(module, passes, target, options);
    LLVMDisposePassBuilderOptions(options);
    if (!failure)
        return true;
    char *message = LLVMGetErrorMessage(failure);
    fail_step(error, "LLVM %s: %s; build with a version from docs/setup.md", LLVM_VERSION_STRING, message);
    LLVMDisposeErrorMessage(message);
    return false;
}

/* Lowering makes calls of its own to these. */
static bool is_root(const char *name)
{
    return g_str_has_prefix(name, "__vliw_") || g_str_has_prefix(name, "llvm.") ||
           g_strv_contains((const char *[]){"_start", "memcpy", "memmove", "memset", NULL}, name);
}

static void hide(LLVMValueRef global)
{
    size_t length;
    if (!LLVMIsDeclaration(global) && !is_root(LLVMGetValueName2(global, &length)))
        LLVMSetLinkage(global, LLVMInternalLinkage);
}

static void hide_definitions(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        hide(function);
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
        hide(variable);
}

static bool has_constant_bound(LLVMValueRef branch)
{
    LLVMValueRef test = LLVMGetCondition(branch);
    return LLVMIsAICmpInst(test) && LLVMIsAConstantInt(LLVMGetOperand(test, 1)) && !LLVMIsNull(LLVMGetOperand(test, 1));
}

/* By `#pragma nounroll` or -fno-unroll-loops, or because it is unrolled already. */
static bool forbids_unrolling(LLVMValueRef branch, unsigned kind)
{
    LLVMValueRef hints = LLVMGetMetadata(branch, kind);
    for (int i = 1; hints && i < LLVMGetNumOperands(hints); i++) {
        LLVMValueRef hint = LLVMGetOperand(hints, (unsigned)i);
        LLVMValueRef name = LLVMIsAMDNode(hint) && LLVMGetNumOperands(hint) == 1 ? LLVMGetOperand(hint, 0) : NULL;
        unsigned length = 0;
        const char *text = name ? LLVMGetMDString(name, &length) : NULL;
        if (text && length == strlen(NO_UNROLLING) && memcmp(text, NO_UNROLLING, length) == 0)
            return true;
    }
    return false;
}

/* Copies pay only if they land in one region, so the loop must be one block without calls. */
static unsigned copies_of(LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
        (LLVMGetSuccessor(branch, 0) != block && LLVMGetSuccessor(branch, 1) != block))
        return 1;
    unsigned size = 0;
    for (LLVMValueRef step = LLVMGetFirstInstruction(block); step; step = LLVMGetNextInstruction(step)) {
        const LLVMOpcode opcode = LLVMGetInstructionOpcode(step);
        const bool divides = opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
        if ((opcode == LLVMCall && !LLVMIsAIntrinsicInst(step)) || LLVMIsAMemIntrinsic(step) ||
            (divides && !LLVMIsAConstantInt(LLVMGetOperand(step, 1))))
            return 1;
        size += opcode != LLVMPHI && opcode != LLVMBr;
    }
    unsigned copies = has_constant_bound(branch) ? MOST_COPIES : MOST_COPIES_OF_UNKNOWN;
    while (copies > 1 && copies * size > UNROLLED_INSTRUCTIONS)
        copies /= 2;
    return copies;
}

/* The metadata of `#pragma unroll`. That of a loop starts with itself. */
static LLVMValueRef unroll_hint(LLVMContextRef context, unsigned copies)
{
    const char *name = copies > 1 ? "llvm.loop.unroll.count" : NO_UNROLLING;
    LLVMMetadataRef request[] = {LLVMMDStringInContext2(context, name, strlen(name)),
                                 LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), copies, false))};
    LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(context, NULL, 0),
                               LLVMMDNodeInContext2(context, request, copies > 1 ? 2 : 1)};
    LLVMMetadataRef hint = LLVMMDNodeInContext2(context, parts, G_N_ELEMENTS(parts));
    LLVMMetadataReplaceAllUsesWith(parts[0], hint);
    return LLVMMetadataAsValue(context, hint);
}

static void choose_unrolling(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    const unsigned kind = LLVMGetMDKindIDInContext(context, "llvm.loop", strlen("llvm.loop"));
    LLVMValueRef never = unroll_hint(context, 1);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block)) {
            const unsigned copies = forbids_unrolling(LLVMGetBasicBlockTerminator(block), kind) ? 1 : copies_of(block);
            LLVMSetMetadata(LLVMGetBasicBlockTerminator(block), kind,
                            copies > 1 ? unroll_hint(context, copies) : never);
        }
    }
}

/* Strength reduction comes before unrolling because it assumes RISC-V's short offsets, and would give far-apart copies
 * of an access a register each. */
bool module_optimise(LLVMModuleRef module, GError **error)
{
    LLVMTargetMachineRef target = target_machine(error);
    if (!target)
        return false;
    hide_definitions(module);
    bool ok = run_passes(module, "globaldce,function(" LOWER_ATOMIC ",lower-constant-intrinsics)", target, error);
    if (ok)
        choose_unrolling(module);
    ok = ok && run_passes(module, "function(loop(loop-reduce),loop-unroll<O2>,early-cse,adce)", target, error);
    LLVMDisposeTargetMachine(target);
    return ok;
}
