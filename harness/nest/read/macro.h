/* The macros of a file, and what it takes to read through the use of one. */
#pragma once

#include "nest/read/unit.h"

typedef struct Macros Macros;

/* A use of a macro that is not inside another. */
typedef struct {
    unsigned begin, end, line;
    /* Filled in by macros_inspect: */
    char *problem;     /* why code made from its expansion would not follow -D flags; or NULL */
    bool has_pragma;   /* it expands to _Pragma */
    GPtrArray *named;  /* the macros inside it that stand for a whole operand, such as N in IDX(i, j) */
    GPtrArray *guards; /* C conditions under which those names are right */
} Expansion;

Macros *macros_new(const Unit *unit); /* a GRcBox */
void macros_free(Macros *macros);

/* What conditionals left out, system headers aside. */
char *macros_skipped_text(const Unit *unit);

/* The first expansion that overlaps the bytes [begin, end), or NULL. */
Expansion *macros_find(const Macros *macros, unsigned begin, unsigned end);

/* Follows one of the words in the use's source text through the definitions. */
void macros_inspect(Macros *macros, Expansion *expansion, const char *word);

/* The macro inside an inspected expansion whose whole body is the literal, sign or parenthesis at `cursor`; or NULL. */
const char *expansion_name_of(const Expansion *expansion, CXCursor cursor);

/* Adds the name of every macro and file-scope declaration to a set of strings that frees its keys. */
void macros_list_names(const Macros *macros, GHashTable *names);

/* The first token of a cursor as it is written, even if that is in a macro's definition. */
char *cursor_first_token(CXCursor cursor);
