/* The names that a function's loops work with, and their types. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    VALUE_I8,
    VALUE_U8,
    VALUE_I16,
    VALUE_U16,
    VALUE_I32,
    VALUE_U32,
    VALUE_I64,
    VALUE_U64,
    VALUE_F32,
    VALUE_F64,
} ValueType;

const char *value_type_name(ValueType type); /* in C, needing no header */
unsigned value_type_bytes(ValueType type);
bool value_type_is_floating(ValueType type);
bool value_type_is_unsigned(ValueType type);

typedef enum {
    STORAGE_PARAMETER,
    STORAGE_STATIC,
    STORAGE_LOCAL,
    STORAGE_CONSTANT, /* a macro, or an integer expression that the nest does not change, such as n * m */
    STORAGE_COUNTER,  /* counts a loop's iterations upwards in steps of one */
} Storage;

enum { MAX_RANK = 8, MAX_DEPTH = 12 };

typedef struct {
    unsigned id; /* unique in its function; orders the factors of a product */
    char *name;  /* an identifier, or a constant's source text */
    char *text;  /* an integer scalar as a signed operand that needs no parentheses: n, (long)size, (long)(N) */
    Storage storage;
    ValueType type;    /* of the scalar, or of the array's elements */
    unsigned rank;     /* how many subscripts the source gives it; 0 for a scalar */
    bool type_varies;  /* its type is spelled by a macro or typedef, so other flags may change it */
    bool is_const;     /* the scalar or the elements */
    bool is_pointer;   /* it may point at other data; false for an array that the file defines */
    bool is_restrict;  /* the pointer */
    bool is_reachable; /* not a pointer, but one may point at it: a global, or a local whose address escapes */
    /* Scalars: each iteration of this many enclosing loops has a value of its own, which nothing reads later.
     * 0 for a variable that lives across the nest. */
    unsigned private_depth;
    char *type_text; /* private scalars: the type, spelled so that it is valid where the region starts */
} Variable;
