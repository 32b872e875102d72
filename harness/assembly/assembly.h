/* One file of the assembly that gcc, clang or gfortran writes for x86-64 or AArch64, as lines, sections, symbols,
 * functions and basic blocks. It is never changed, so threads may share it; edit.h writes changed copies.
 *
 * Reading cannot fail. What is not understood is kept as it is, and a function that holds any is marked as fixed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Everything refers to everything else by its index, or by this. */
#define ASM_NONE G_MAXUINT

/* Whether a mnemonic or a directive is one of those that follow. */
#define NAME_IN(name, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, name)

typedef enum { ISA_X86_64, ISA_AARCH64 } Isa;

typedef enum {
    ASM_LABEL,
    ASM_INSTRUCTION,
    ASM_DATA,
    ASM_ALIGN,
    ASM_SECTION, /* changes the section, and belongs to the new one */
    ASM_CFI,
    ASM_LOC,
    ASM_DECLARATION, /* means the same wherever it stands: .globl, .type, .set, .file */
    ASM_OTHER,
} AsmKind;

typedef enum {
    FLOW_ON,
    FLOW_CALL,
    FLOW_INDIRECT_CALL,
    FLOW_BRANCH, /* conditional */
    FLOW_JUMP,
    FLOW_INDIRECT_JUMP,
    FLOW_STOP, /* a return or a trap */
} AsmFlow;

typedef struct UnwindState UnwindState;

/* One statement, without its comment. */
typedef struct {
    const char *prefix;   /* "lock", or "" */
    const char *name;     /* the mnemonic, the directive with its dot, or the label without its colon */
    const char *operands; /* as written, or "" */
    AsmKind kind;
    AsmFlow flow;
    bool is_inline; /* the user's asm. It never starts or ends a block, whatever it does. */
    bool is_glued;  /* to what precedes it, as in a TLS sequence: nothing may be put between them */
    unsigned section, function, block;
    unsigned loc;              /* the .loc line in force */
    unsigned target;           /* the symbol that it calls or jumps to, if this file defines it */
    unsigned call_site;        /* its entry in the function's exception table */
    const UnwindState *unwind; /* NULL in a function without CFI */
} AsmLine;

typedef enum { SECTION_CODE, SECTION_DATA, SECTION_DEBUG, SECTION_EXCEPTIONS, SECTION_OTHER } AsmSectionKind;

typedef struct {
    const char *name, *flags;
    const char *group; /* the comdat signature, or NULL */
    AsmSectionKind kind;
} AsmSection;

/* A symbol that this file defines. */
typedef struct {
    const char *name;
    unsigned line;
    unsigned function; /* that it lies in, or is an alias of */
    bool is_global, is_function;
    bool is_needed;        /* by something other than debug information and the exception table's ranges */
    bool is_address_taken; /* so control may arrive from a jump table, the unwinder or a pointer */
} AsmSymbol;

typedef struct {
    unsigned first, end; /* its stretch of the function's lines */
    unsigned start;      /* the line of its first instruction, if it has any */
    unsigned last;       /* and of its last */
    unsigned exit;       /* the line of the branch, jump or return that ends it, if one does */
    unsigned instructions;
    const char *label;    /* or NULL */
    unsigned taken, next; /* the blocks of this function that its exit goes to, and that it falls into */
    bool is_address_taken, is_landing_pad;
    bool is_anchored; /* its distance from another block is assembled in, so it must stay in the entry's section */
    bool has_inline;
} AsmBlock;

typedef struct {
    const char *begin, *end; /* labels */
    unsigned landing_pad;    /* a symbol */
    const char *action;
} AsmCallSite;

/* A language-specific data area, as lines of the file. */
typedef struct {
    unsigned first, tail, end; /* the actions and types run from `tail` */
    const char *type_encoding;
    const char *type_base; /* a label of the tail; NULL if there are no types */
    GArray *call_sites;    /* AsmCallSite; NULL if the function has no table */
} AsmExceptions;

typedef struct {
    const char *name;
    unsigned section;
    unsigned head;      /* the line before which padding moves it, past its alignment */
    unsigned alignment; /* as a power of two */
    unsigned dialect;   /* the .arch or .cpu line in force */
    GArray *lines;      /* unsigned: those in its own section, less declarations other than .size */
    AsmBlock *blocks;
    unsigned block_count;
    AsmExceptions exceptions;
    bool is_fragment;  /* the cold part that the compiler split from another, which is entered by jumps */
    const char *fixed; /* why it cannot be taken apart or moved, or NULL */
} AsmFunction;

typedef struct {
    Isa isa;
    AsmLine *lines;
    AsmSection *sections;
    AsmSymbol *symbols;
    AsmFunction *functions;
    unsigned line_count, section_count, symbol_count, function_count;

    GHashTable *symbol_numbers; /* the rest is the reader's own */
    GStringChunk *strings;
    GPtrArray *memory;
} Assembly;

/* The text of a compiler's file. The NUL bytes that clang can leave in comments become blanks. */
char *assembly_file_text(const char *path, GError **error);

Assembly *assembly_read(const char *text, Isa isa);
void assembly_free(Assembly *assembly);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assembly, assembly_free)

/* A stretch of a line's operands. */
typedef struct {
    const char *start;
    size_t length;
} AsmWord;

/* Steps through the symbols that a line's operands name, from a zeroed word. False after the last. */
bool assembly_next_symbol(const Assembly *assembly, const AsmLine *line, AsmWord *word);

/* The first of them, for the caller to free; NULL if there is none. */
char *assembly_first_symbol(const Assembly *assembly, const AsmLine *line);

/* The index of the symbol of that name, or ASM_NONE. */
unsigned assembly_find(const Assembly *assembly, const char *name);
unsigned assembly_find_word(const Assembly *assembly, AsmWord word);

/* The index in the file of a function's line. */
static inline unsigned asm_function_line(const AsmFunction *function, unsigned position)
{
    return g_array_index(function->lines, unsigned, position);
}
