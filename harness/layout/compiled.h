/* The inside of a Code, and building executables from changed copies of its assembly. */
#pragma once

#include "assembly/assembly.h"
#include "layout/code.h"

typedef enum {
    LINK_MARKED = 1 << 0, /* keep the symbols, whatever the user's flags say */
    LINK_SORTED = 1 << 1, /* put .text.sorted.* in the order of their names */
} LinkFlags;

/* How a program's or a kernel's assembly becomes an executable. Threads may use it at the same time. */
typedef struct Builder Builder;
struct Builder {
    bool (*assemble)(const Builder *self, unsigned unit, const char *text, const char *object, GError **error);
    /* `objects` holds one for each unit; `patches`, which may be NULL, go before them. Both are ended by NULL. It
     * writes executable->path and sets what runs it. */
    bool (*link)(const Builder *self, const char *const *patches, const char *const *objects, unsigned flags,
                 Executable *executable, GError **error);
    void (*free)(Builder *self);
    bool takes_patches;
};

/* A function, or a cold part of one, that the linker kept. */
typedef struct {
    unsigned unit, index;
    const AsmFunction *function;
    guint64 address;
    size_t bytes;
    unsigned *block_bytes;  /* without alignment; NULL if the function is fixed */
    bool may_be_pointed_at; /* so the program could depend on its alignment */
} Routine;

typedef struct {
    Assembly *assembly;
    char *object;       /* unchanged */
    unsigned *routines; /* for each function, or ASM_NONE */
} CodeUnit;

typedef struct Profile Profile;

struct Code {
    Builder *builder;
    const Program *program; /* NULL for a kernel */
    Isa isa;
    CodeUnit *units;
    unsigned unit_count;
    Routine *routines; /* by address */
    unsigned routine_count;
    Executable *original;
    char *digest;
    double compile_seconds;
    Profile *profile; /* once profile_take has run */
};

/* Takes the builder. `texts` holds the assembly of each unit. */
Code *code_new(Builder *builder, const char *const *texts, GError **error);

/* Sets `may_be_pointed_at` of each routine. */
void code_find_pointers(Code *code);

/* A file in the scratch folder, which is removed with its name. */
typedef char ScratchFile;
void scratch_file_free(ScratchFile *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScratchFile, scratch_file_free)

/* Assembles, on all cores, each text that is not NULL as that unit, or as `units[i]` if there are `units`. Returns an
 * array of ScratchFile, with NULL for NULL, which is also ended by NULL. */
GPtrArray *code_assemble(const Code *code, const GPtrArray *texts, const unsigned *units, GError **error);

/* `objects` holds one for each unit, or NULL for one that is unchanged. `patches` may be NULL. */
Executable *code_link(const Code *code, const GPtrArray *patches, const GPtrArray *objects, unsigned flags,
                      GError **error);

/* Both steps, from a text or NULL for each unit. */
Executable *code_build(const Code *code, const GPtrArray *texts, unsigned flags, GError **error);

/* For those: NULL for each unit, in an array that frees its texts. */
GPtrArray *code_no_texts(const Code *code);

const Assembly *routine_assembly(const Code *code, const Routine *routine);
const AsmLine *routine_line(const Code *code, const Routine *routine, unsigned position);

/* Whether dead padding can follow a block: it ends in a jump or a return. */
bool block_is_site(const AsmBlock *block, const Assembly *assembly);
