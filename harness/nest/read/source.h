/* A function's syntax tree together with its text as the preprocessor saw it: tokens, directives and macros. */
#pragma once

#include "nest/read/macro.h"
#include "nest/read/syntax.h"

typedef struct {
    const char *word;
    unsigned begin, end, line;
    bool is_directive; /* part of one */
    bool is_skipped;   /* by a conditional */
} Token;

typedef struct {
    const char *text;     /* after the word `pragma` */
    unsigned begin, line; /* the byte is that of any conditional round it */
} Pragma;

typedef struct Source {
    Unit *unit;
    Syntax *syntax;
    Macros *macros;
    GArray *tokens;     /* Token: the function's, less comments and `#pragma` lines */
    GArray *pragmas;    /* Pragma: those lines, less `scop` and `endscop` */
    GHashTable *names;  /* the function's identifiers; a Function adds all others that are in use */
    GHashTable *values; /* name -> long *: the integers of the call to be tuned, or NULL */
    GStringChunk *strings;
} Source;

Source *source_new(const ReadRequest *request, GError **error);
Source *source_of(Unit *unit, CXCursor function, GError **error); /* shares the unit */

/* Another function of the same file, which shares the macros too. NULL if it nests too deeply. */
Source *source_beside(const Source *first, CXCursor function);
void source_free(Source *source);

/* The first token that starts at or after a byte, and the last that starts before it. NULL at the function's ends. */
const Token *source_token_after(const Source *source, unsigned offset);
const Token *source_token_before(const Source *source, unsigned offset);
bool token_is(const Token *token, const char *word);

/* The tokens in the bytes [begin, end), on one line. The source keeps the string. */
const char *source_text(const Source *source, unsigned begin, unsigned end);

/* Code of the function that a conditional left out mentions the name. */
bool source_hides_use(const Source *source, const char *name);
