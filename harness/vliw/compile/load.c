/* Links the bitcode of the sources and the library into one module, and has it optimised and lowered. */
#include "vliw/compile/front.h"

#include "base/words.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

/* Without a handler, LLVM prints an error and exits. */
static void keep_complaint(LLVMDiagnosticInfoRef diagnostic, void *complaint)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    g_string_assign(complaint, text);
    LLVMDisposeMessage(text);
}

static LLVMModuleRef read_bitcode(LLVMContextRef context, const char *path)
{
    LLVMMemoryBufferRef buffer;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
        g_string_assign(LLVMContextGetDiagnosticContext(context), message);
        LLVMDisposeMessage(message);
        return NULL;
    }
    LLVMModuleRef module = NULL;
    LLVMParseBitcodeInContext2(context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

static void weaken(LLVMValueRef global)
{
    if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
        LLVMSetLinkage(global, LLVMWeakAnyLinkage);
}

/* The program's own definitions then replace the library's. */
static void weaken_definitions(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        weaken(function);
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
        weaken(variable);
}

static bool link_all(LLVMModuleRef whole, GStrv bitcode, GStrv sources, const GString *complaint, GError **error)
{
    const unsigned source_count = g_strv_length(sources);
    for (unsigned i = 0; bitcode[i]; i++) {
        const char *name = i < source_count ? sources[i] : LIBRARY_NAME;
        LLVMModuleRef part = read_bitcode(LLVMGetModuleContext(whole), bitcode[i]);
        if (!part)
            return fail_input(error, "%s: cannot read what clang made of it: %s; use a clang no newer than our LLVM",
                              name, complaint->str);
        if (i >= source_count)
            weaken_definitions(part);
        if (LLVMLinkModules2(whole, part))
            return fail_input(error, "%s: %s; give the sources of one program, each once", name, complaint->str);
    }
    LLVMValueRef main_function = LLVMGetNamedFunction(whole, "main");
    return (main_function && !LLVMIsDeclaration(main_function)) ||
           fail_input(error, "%s: there is no function main; give all the sources of a program", sources[0]);
}

VliwProgram *vliw_program_load(const VliwSources *sources, GError **error)
{
    g_auto(GStrv) names = words_copy(sources->sources);
    g_assert(names[0]);
    g_auto(GStrv) bitcode = clang_compile(sources, error);
    if (!bitcode)
        return NULL;

    g_autoptr(GString) complaint = g_string_new(NULL);
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, keep_complaint, complaint);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("program", context);
    VliwProgram *program = link_all(module, bitcode, names, complaint, error) && module_optimise(module, error)
                               ? module_lower(module, names[0], error)
                               : NULL;
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return program;
}
