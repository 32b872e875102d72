/* A program's data and code, as its source names them. Strings and arrays belong to the Symbols that made them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { SHAPE_MOST_RANK = 8 };

/* Where code was inlined from a system header, this is the user's line that called it. */
typedef struct {
    const char *function;  /* demangled, without parameters; never NULL */
    const char *file;      /* absolute; NULL if unknown */
    unsigned line, column; /* 0 if unknown */
} SourcePlace;

typedef struct {
    const char *name;
    size_t offset, bytes;
} DataMember;

/* From the debug information. What it does not tell is 0 or NULL. */
typedef struct {
    const char *element_type; /* "double", "struct particle" */
    size_t element_bytes;
    unsigned rank;                   /* 0 for a scalar or a lone structure; 1 for what a plain pointer points at */
    size_t lengths[SHAPE_MOST_RANK]; /* the contiguous dimension last, in Fortran too; 0 where set at run time */
    const DataMember *members;       /* of an element, by offset */
    unsigned member_count;
} DataShape;

typedef enum { STORAGE_GLOBAL, STORAGE_HEAP, STORAGE_STACK, STORAGE_THREAD, STORAGE_OTHER } DataStorage;

/* A global, an array or structure on the stack, or all the heap blocks of one allocation site. What is left is in
 * "(stack)", for scalars, spills and return addresses, and "(other)"; both are STORAGE_OTHER. */
typedef struct {
    const char *name; /* "a", "grid->cells"; "(heap)" if the source gives the block to nothing with a name */
    DataStorage storage;
    SourcePlace place; /* its declaration, or for the heap its allocation; `function` is "" outside any */
    DataShape shape;
    guint64 address, bytes; /* of its first largest block */
    guint64 blocks;         /* how many it had over the run */
    bool is_library_made;   /* a container or another function of a system header allocates them */
} DataVariable;
