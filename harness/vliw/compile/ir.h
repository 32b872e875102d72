/* The compiler's form of a program: the machine's operations on any number of registers, and the passes over it. */
#pragma once

#include "vliw/compile.h"

typedef uint32_t Register;

enum {
    /* Stands for the machine's last register, which holds the frame of a function that moves the stack pointer. */
    REGISTER_FRAME = VLIW_MOST_REGISTERS - 1,
    FIRST_VIRTUAL = VLIW_MOST_REGISTERS,
    STACK_ALIGNMENT = 32,
    WORD_BYTES = 4,
};

/* What an address is known to point into. */
typedef enum {
    OBJECT_UNKNOWN,
    OBJECT_ARGUMENT, /* whatever a parameter points into */
    OBJECT_GLOBAL,
    OBJECT_PRIVATE, /* a local, a new allocation or a restrict parameter's */
    OBJECT_HIDDEN,  /* a variable that no pointer of unknown origin can reach */
    OBJECT_CONSTANT,
    OBJECT_SPILLS,
} ObjectKind;

typedef struct {
    ObjectKind kind;
    uint32_t object;  /* tells apart those of a function */
    GQuark type;      /* accesses of two types do not overlap; 0 may overlap any */
    bool is_volatile; /* so the load runs just when the source's does, read or not */
} Place;

/* As an Operation, except that the constant of a direct branch or jump is a block, and that of a call a function. */
typedef struct {
    Opcode opcode;
    Register result, a, b, c;
    uint32_t constant;
    uint8_t arguments;    /* how many argument registers a call or a return passes on */
    bool adds_frame_size; /* to the constant, once it is known */
    bool is_dismissible, is_spill;
    uint32_t site;
    Place place;
    uint32_t extra_cycles; /* between a load and its uses, or between a prefetch and its load */
    uint32_t file, line;

    /* Set by scheduling. */
    uint32_t order;
    bool starts_bundle, starts_region;
} Instruction;

/* Entered at its top. Once regions are formed it may have branches anywhere, and may run on into the next block. */
typedef struct {
    GArray *code;   /* of Instruction */
    unsigned depth; /* of loops */
} Block;

/* A function of the program. */
typedef struct {
    char *name;
    GArray *blocks; /* of Block; nothing branches to the first */
    Register register_count;
    uint32_t frame_bytes; /* outgoing arguments, then locals, then spills */
    uint32_t frame_site;
    bool moves_stack;
    bool is_primitive; /* it has one empty block, until the machine is known */
    bool calls_setjmp;
} Routine;

struct VliwProgram {
    /* Routine 0 is a trap and then a jump to each function whose address is taken. Those jumps are the functions'
     * addresses, which therefore do not depend on the schedule. */
    GPtrArray *functions; /* of Routine */
    GArray *taken;        /* of uint32_t, the functions that those jumps go to */
    uint32_t entry;
    GArray *sites;    /* of Site */
    GPtrArray *files; /* of names */
    GByteArray *data;
    uint32_t data_end;
};

Routine *routine_new(const char *name);
Routine *routine_copy(const Routine *function);
void routine_free(Routine *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Routine, routine_free)

/* An empty list of blocks that owns them, and a new block at the end of one. */
GArray *blocks_new(void);
uint32_t blocks_add(GArray *blocks, unsigned depth);

/* Gives the block this code, and frees what it had. */
void block_replace(Block *block, GArray *code);
GArray *instructions_new(void);

static inline Block *routine_block(const Routine *function, size_t index)
{
    return &g_array_index(function->blocks, Block, index);
}

static inline Instruction *block_at(const Block *block, size_t index)
{
    return &g_array_index(block->code, Instruction, index);
}

static inline bool is_conditional(const Instruction *instruction)
{
    return instruction->opcode == OP_BRANCH || instruction->opcode == OP_BRANCH_ZERO;
}

static inline bool goes_to_block(const Instruction *instruction)
{
    return is_conditional(instruction) || (instruction->opcode == OP_JUMP && instruction->a == REGISTER_ZERO);
}

static inline bool is_return(const Instruction *instruction)
{
    return instruction->opcode == OP_JUMP && instruction->a != REGISTER_ZERO;
}

static inline bool is_call(const Instruction *instruction)
{
    return instruction->opcode == OP_CALL || instruction->opcode == OP_SYSTEM;
}

static inline bool is_copy(const Instruction *instruction)
{
    return instruction->opcode == OP_ADD && instruction->a != REGISTER_ZERO && instruction->b == REGISTER_ZERO &&
           instruction->constant == 0 && !instruction->adds_frame_size;
}

static inline uint32_t align_up(uint32_t value, uint32_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

/* The first register that a function must restore. */
static inline Register first_preserved(const VliwMachine *machine)
{
    return machine->registers - machine->registers * 3 / 8;
}

/* Drops blocks that are unreachable or only jump, sorts the rest so that only loops go backwards, and sets depths. */
void routine_sort_blocks(Routine *function);

/* Drops instructions whose results nobody reads. */
void routine_drop_dead_code(Routine *function);

/* Gives the two sides of a copy one register wherever their lives allow it. */
void routine_coalesce(Routine *function);

/* Lays sorted blocks out along their likely paths, and joins each path that has one entry into one block. */
void routine_form_regions(Routine *function);

bool routine_has_longer_loads(const Routine *function, const SiteDistance *distances);

/* Lengthens loads, adds prefetches and unrolls loops as the distances ask. Scheduling does the rest. */
void routine_apply_distances(Routine *function, const SiteDistance *distances);

typedef struct {
    const VliwMachine *machine;
    bool keeps_load_order;
    bool is_allocated; /* otherwise the schedule is held to the machine's number of registers */
} ScheduleRules;

/* Reorders each region into bundles. */
void routine_schedule(Routine *function, const ScheduleRules *rules);

/* Replaces virtual registers by the machine's, spilling those that do not fit. */
void routine_allocate(Routine *function, const VliwMachine *machine);

/* After that, makes and unmakes the frame, and saves the registers that the caller expects back. */
void routine_add_frame(Routine *function, const VliwMachine *machine);

/* Whether the compiler supplies the function, and its code. */
bool is_primitive(const char *name);
void routine_write_primitive(Routine *function, const VliwMachine *machine);

/* A store of the register to, or a load from, this far into the frame. It takes its source line from `near`. */
Instruction frame_access(const Routine *function, Opcode opcode, Register value, uint32_t offset,
                         const Instruction *near);
