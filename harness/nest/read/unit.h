/* A C file as libclang parsed it, and the choice of one function in it. */
#pragma once

#include "base/error.h"
#include "nest/read/read.h"

#include <clang-c/Index.h>

typedef struct {
    char *path;
    char *text;
    size_t length;
    CXIndex index;
    CXTranslationUnit parsed;
    CXFile file;
    GArray *functions; /* CXCursor: those that the file itself defines */
    bool has_openmp;   /* the flags turn it on */
    bool reads_openmp; /* as requested */
} Unit;

/* Succeeds on a file with compile errors too, of which libclang keeps what it can. A unit is a GRcBox. */
Unit *unit_parse(const ReadRequest *request, GError **error);
void unit_free(Unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

/* Fails with the first compile error. */
bool unit_check(const Unit *unit, GError **error);

/* The function called `name` or, for NULL, the only one that can be meant; main and `helper` are never meant. */
bool unit_choose(const Unit *unit, const char *name, const char *helper, CXCursor *function, GError **error);

/* Where a location is in the unit's own file; for a macro's tokens, where the macro is used. False for other files. */
bool unit_offset(const Unit *unit, CXSourceLocation location, unsigned *offset);

char *string_take(CXString string);
char *cursor_name(CXCursor cursor);
unsigned cursor_line(CXCursor cursor);
bool cursor_has_loop(CXCursor cursor);

/* A cursor's bytes in its file, or NULL; whether they hold a text; and whether they start with a word. */
char *cursor_text(CXCursor cursor);
bool cursor_mentions(CXCursor cursor, const char *text);
bool cursor_is_spelled(CXCursor cursor, const char *word);
