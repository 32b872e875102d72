/* The inside of a Layout, and turning one into assembly and into a confirmed executable. */
#pragma once

#include "assembly/arrange.h"
#include "assembly/edit.h"
#include "layout/layout.h"
#include "layout/recipe.h"

typedef struct {
    unsigned unit, function;
    char *name;
    size_t gap_bytes;   /* in place: the padding before it */
    unsigned alignment; /* moved: as a power of two */
    GArray *steps;      /* moved: AsmStep, or NULL for the compiler's */
    unsigned hot_count; /* of those */
} Placement;

typedef struct {
    char *name;
    GBytes *contents;
} ProfileFile;

struct Layout {
    char *path;   /* that it was read from, or NULL */
    char *digest; /* of the user's own code */

    /* Unless this is NULL, the placements are of the code that it makes, whose digest is the second. */
    const Recipe *recipe;
    char *recipe_digest;
    GArray *profile; /* ProfileFile */

    /* In place, the functions keep their order and get gaps. Otherwise those that are named move into one stretch, in
     * this order, followed by their cold parts. */
    bool is_in_place;
    GArray *placements;
};

/* With no digest yet. */
Layout *layout_empty(void);

/* Adds a placement that changes nothing about the routine itself. It is valid until the next is added. */
Placement *layout_add(Layout *layout, const Routine *routine);

/* Makes it a layout of `recompiled`, which that recipe made from `code` with the files in the folder `profile`. */
bool layout_set_recipe(Layout *layout, const Code *code, const Code *recompiled, const Recipe *recipe,
                       const char *profile, GError **error);

/* Builds the placements, which must be of this very code, with marks, and confirms them. */
Executable *layout_build(const Layout *layout, const Code *code, GError **error);

/* Likewise, and then again without the marks. */
Executable *layout_finish(const Layout *layout, const Code *code, GError **error);

/* Fails unless the marks in the executable are where the layout puts them. `marks_all` is as they were written. */
bool layout_confirm(const Layout *layout, const Code *code, bool marks_all, const Executable *executable,
                    GError **error);

/* For each placement that moves, the number of its chunk: a run of them from one unit that shares a section. The linker
 * is slower for every section, and a patch (see patch.h) for every function that shares one. */
unsigned *layout_chunks(const Layout *layout, const Code *code);

typedef struct {
    const Assembly *assembly;
    unsigned chunk;
    const char *group; /* of the sections, or NULL */
    bool has_marks, marks_all, omits_source_lines;
} Destination;

/* Appends a function that moves. */
void placement_write(const Placement *placement, const Destination *destination, GString *text);
