/* C types as the loop-nest form sees them: a number, or a pointer to or array of numbers. */
#pragma once

#include "nest/variable.h"

#include <clang-c/Index.h>

enum { EXTENT_OPEN = -1, EXTENT_VARIABLE = -2 };

typedef struct {
    const char *problem; /* what it is, such as "a pointer to pointers", if the form has no such type; else NULL */
    ValueType element;
    unsigned rank;
    long extents[MAX_RANK]; /* a count, EXTENT_OPEN for a pointer or [], or EXTENT_VARIABLE */
    bool is_pointer;        /* as declared: a parameter written as an array is not */
    bool is_const;          /* the elements */
    bool is_volatile;
    bool is_restrict;
    bool is_typedef; /* the elements' type is named by one */
} DataType;

DataType data_type(CXType type);

/* The same for a caller, to whom a lone bool or enum is an integer and an array of complex numbers one of pairs. */
DataType data_type_as_stored(CXType type);

/* Of a pointer or array; else an invalid type. */
CXType type_pointee(CXType type);

/* Any number of the form, and an integer in particular. */
bool data_type_is_number(const DataType *type);
bool data_type_is_integer(const DataType *type);

/* The limits of an integer type; that of unsigned long is taken to be that of long. */
long integer_minimum(ValueType type);
long integer_maximum(ValueType type);
