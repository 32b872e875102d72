/* The state of translating a module, shared by the files of this folder.
 *
 * A value is held as Words. A structure or array is the words of its members one after another. A value of one bit is
 * always extended with zeros. */
#pragma once

#include "vliw/compile/front.h"
#include "vliw/compile/lower/words.h"

#include <llvm-c/Target.h>

typedef struct {
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    VliwProgram *program;
    const char *first_source;
    GError *error; /* the first; after it, translation goes on with made-up values and is thrown away */

    GHashTable *addresses;    /* of variables, and of functions whose address is taken */
    GHashTable *indices;      /* of functions, in the program */
    GPtrArray *functions;     /* of LLVMValueRef, by that index */
    GHashTable *file_indices; /* by name, plus 1 */

    /* The rest is about the function in hand. */
    LLVMValueRef subject; /* that function, or the variable whose initial value is being written */
    Emitter emitter;
    GHashTable *values;  /* to Words */
    GHashTable *blocks;  /* to the index of the first block that each becomes */
    GHashTable *inboxes; /* each phi, to the first of the registers that its predecessors write */
    GHashTable *objects; /* to their Places */
    uint32_t outgoing_bytes;
    Operand variadic_arguments;
} Lowering;

/* Records an input error at the current source line. */
void lower_refuse(Lowering *lowering, const char *format, ...) G_GNUC_PRINTF(2, 3);

const char *name_of(LLVMValueRef value);

/* module.c */

/* The index of a function, which will then be translated too. */
uint32_t lower_function_index(Lowering *lowering, LLVMValueRef function);
uint32_t lower_global_address(Lowering *lowering, LLVMValueRef global);
void lower_set_line(Lowering *lowering, const char *file, size_t file_length, unsigned line);
uint32_t lower_new_site(Lowering *lowering, bool is_store, bool is_frame);

/* values.c */

bool is_aggregate(LLVMTypeRef type);
bool is_floating(LLVMTypeRef type);
unsigned member_count(LLVMTypeRef type);
LLVMTypeRef member_type(LLVMTypeRef type, unsigned member);
uint32_t member_offset(const Lowering *lowering, LLVMTypeRef type, unsigned member);

/* 0 for void. Refuses vectors and what is too wide. */
unsigned lower_bits(Lowering *lowering, LLVMTypeRef type);

/* A value of that type whose words are still to be filled in. */
Words lower_blank(Lowering *lowering, LLVMTypeRef type);

Words lower_value(Lowering *lowering, LLVMValueRef value);
Words lower_operand(Lowering *lowering, LLVMValueRef user, unsigned index);
Operand lower_word(Lowering *lowering, LLVMValueRef user, unsigned index);
void lower_define(Lowering *lowering, LLVMValueRef value, const Words *words);

/* Each of these translates an instruction, or a constant expression, and returns its value. */
Words lower_expression(Lowering *lowering, LLVMValueRef expression, LLVMOpcode opcode);
Words lower_address(Lowering *lowering, LLVMValueRef element_pointer);
Words lower_alloca(Lowering *lowering, LLVMValueRef alloca);
Words lower_load(Lowering *lowering, LLVMValueRef load);
Words lower_store(Lowering *lowering, LLVMValueRef store);
Words lower_call(Lowering *lowering, LLVMValueRef call);
Words lower_intrinsic(Lowering *lowering, LLVMValueRef call);

/* memory.c */

bool is_fixed_alloca(LLVMValueRef alloca);

/* Loads a word, with `value` ignored, or stores one. */
Operand lower_access(Lowering *lowering, Opcode opcode, Operand address, Operand value, Place place, uint32_t site);

/* Does a short memcpy, memmove or memset in line; false if it is not short. */
bool lower_short_fill(Lowering *lowering, LLVMValueRef call, bool is_copy);

/* places.c */

/* What an access through `pointer` can touch. `access` supplies its type, and may be NULL. */
Place lower_place(Lowering *lowering, LLVMValueRef pointer, LLVMValueRef access);

/* calls.c */

uint32_t lower_outgoing_bytes(Lowering *lowering, LLVMValueRef call);
void lower_parameters(Lowering *lowering);
void lower_return(Lowering *lowering, LLVMValueRef ret);

/* Calls a function of the C library with at most REGISTER_ARGUMENTS words. */
Words lower_library_call(Lowering *lowering, const char *name, const Operand *arguments, unsigned count,
                         unsigned result_bits);

/* control.c */

/* Fills the emitter's function from the subject. */
void lower_body(Lowering *lowering);

/* What stands for the address of a label. */
uint32_t label_number(LLVMBasicBlockRef block);
