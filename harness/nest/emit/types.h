/* The types that vector code names. They follow a macro or typedef that other flags give another meaning. */
#pragma once

#include "nest/emit/writer.h"

/* Each declares what it names in the preamble, once. */
const char *scalar_type(Writer *writer, ValueType type);
const char *vector_type(Writer *writer, ValueType type, unsigned lanes); /* needs no more alignment than an element */
const char *mask_type(Writer *writer, ValueType type, unsigned lanes);   /* of a comparison of such vectors */

/* That of the variable's elements, for a local copy of one. */
const char *element_type(Writer *writer, const Variable *variable);

/* The same without any const, for a copy that is assigned to. */
const char *writable_element_type(Writer *writer, const Variable *variable);

/* A macro (left, right, lane...) that picks lanes from two such vectors. */
const char *shuffle_macro(Writer *writer, ValueType type, unsigned lanes);

/* A macro (variable) that replaces each lane of a floating vector by its square root. */
const char *root_macro(Writer *writer, ValueType type, unsigned lanes);

/* Whether other flags could change a type in the region. */
bool types_may_vary(const Region *region);

/* Requires that the band's operands and constants have the types that its vector code takes them to have. */
void require_types(Writer *writer, const Band *band);

/* Of two variables whose types are the same under today's flags. */
void require_same_type(Writer *writer, const Variable *one, const Variable *other);

/* A macro that had to be expanded, such as SQRT(x) to sqrt(x), may mean something else for another type. If the region
 * has one, this requires today's types. */
void require_frozen_types(Writer *writer);
