/* The inside of Symbols. libdw finds the scopes at an address by a walk through the whole unit, so they are indexed. */
#pragma once

#include "trace/symbols.h"

#include <elfutils/libdw.h>

#define NO_SCOPE G_MAXUINT

/* A function, a block or an inlined call. */
typedef struct {
    Dwarf_Die die;
    unsigned parent;
} CodeScope;

typedef struct {
    guint64 start, end;
    unsigned index; /* of its function or scope */
} CodeRange;

typedef struct {
    Dwarf_Die die;
    GArray *scopes; /* CodeScope, each after its parent; NULL until they are needed */
    GArray *ranges; /* CodeRange, in that order */
} CodeFunction;

/* One function that an address is in. All but the outermost were inlined. */
typedef struct {
    SourcePlace place;
    bool is_system; /* its file is a library's header */
    const CodeFunction *function;
    unsigned scope; /* the innermost of its own there */
} CodeFrame;

struct Symbols {
    int descriptor;
    Elf *elf;
    Dwarf *dwarf; /* NULL if there is no debug information */
    Dwarf_CFI *unwinding;
    GStringChunk *strings;
    GPtrArray *memory, *arrays;

    GArray *functions;     /* CodeFunction */
    GArray *ranges;        /* CodeRange, of the functions, in order */
    GArray *globals;       /* DataVariable, in order */
    GArray *global_dies;   /* Dwarf_Die */
    GHashTable *prefixes;  /* a function's DIE's address -> "space::Class::" */
    GHashTable *paths;     /* libdw's file name -> the absolute one */
    GHashTable *sources;   /* a path -> its code, or NULL */
    GHashTable *calls;     /* an address -> what the source says there; allocation.c's */
    GHashTable *turns;     /* a place -> how many addresses have been found at it */
    GHashTable *variables; /* a place and a name -> DataVariable */
};

/* It lasts as long as the symbols. Takes memory from g_malloc. */
const char *symbols_keep_text(Symbols *symbols, char *text);
GArray *symbols_new_array(Symbols *symbols, size_t element_bytes);

/* The same pointer for the same place, storage and name. */
DataVariable *symbols_intern(Symbols *symbols, const DataVariable *variable);

/* Steps through a DIE's children. */
#define FOR_CHILDREN(child, parent)                                                                                    \
    for (int more_##child = dwarf_child(parent, &(child)); more_##child == 0;                                          \
         more_##child = dwarf_siblingof(&(child), &(child)))

/* Each looks through to what the DIE is an instance or the definition of. */
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
guint64 die_number(Dwarf_Die *die, unsigned attribute);
bool die_is_fortran(Dwarf_Die *die);
const char *die_function_name(Symbols *symbols, Dwarf_Die *die);
SourcePlace die_place(Symbols *symbols, Dwarf_Die *die, const char *function);

/* Its location, if that is one operation for all of its life. */
const Dwarf_Op *die_location(Dwarf_Die *die, unsigned attribute, size_t *count);

/* Appends a CodeRange for each stretch of its code. */
void die_add_ranges(Dwarf_Die *die, unsigned index, GArray *ranges);

/* With its scopes. NULL if there is none. */
const CodeFunction *symbols_function_at(Symbols *symbols, guint64 pc);

/* CodeFrame, from the innermost outwards, for the caller to free. */
GArray *symbols_frames_at(Symbols *symbols, guint64 pc);

/* Of a variable of that type, or if `is_owner` of the heap block that it points to or holds. */
DataShape shape_of_type(Symbols *symbols, Dwarf_Die type, bool is_owner);

/* The type that a path such as "->rows[]" or "%cells" leads to from another. */
bool type_along(Dwarf_Die *type, const char *path);
