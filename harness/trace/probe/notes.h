/* What each instruction set's probes have in common. Private to this folder. */
#pragma once

#include "assembly/edit.h"
#include "trace/probe/probe.h"

/* Stands for the register in which a Note leaves its value. */
#define SCRATCH "`"

/* One record to write. */
typedef struct {
    SiteKind kind;
    AccessType type;
    unsigned bytes, lanes;
    char *code; /* whole lines that work out the value */
} Note;

GArray *notes_new(void);
void notes_add(GArray *notes, Note note, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* How an instruction moves the stack pointer down. */
typedef struct {
    guint64 bytes;           /* by a constant */
    bool is_variable;        /* or perhaps by an amount that is only known at run time */
    bool sets_frame_pointer; /* after which the frame must be noted again */
} StackStep;

/* The notes for one place in a function. */
typedef struct {
    unsigned position; /* among the function's lines */
    bool is_after;     /* that line, not before it */
    GArray *notes;
} Stop;

typedef struct {
    const Assembly *assembly;
    AsmEdit *edit;
    GString *table;
    unsigned label_count;
} Prober;

/* Appends the label that follows a note's tag, and lists it. */
void prober_mark(Prober *prober, const Note *note, GString *text);

GString *prober_text_at(const Prober *prober, const AsmFunction *function, const Stop *stop);

/* Splits at the commas that are not in brackets of any kind. */
GStrv split_operands(const char *operands);

typedef struct {
    /* Adds the notes for an instruction's accesses. */
    void (*decode)(const AsmLine *line, GArray *notes);
    StackStep (*stack_step)(const AsmLine *line);
    /* Adds a note of the stack pointer plus `offset`, or of the frame pointer. */
    void (*note_stack)(GArray *notes, Note note, int offset);
    void (*note_frame_pointer)(GArray *notes, Note note);
    /* Writes the probes for a function's Stops, which are in order. */
    void (*write)(Prober *prober, const AsmFunction *function, const GArray *stops);
    unsigned return_address_bytes; /* that a call pushes */
} ProbeIsa;

extern const ProbeIsa PROBE_X86_64, PROBE_AARCH64;

void x86_decode(const AsmLine *line, GArray *notes);
