/* Reads a C function into the loop-nest form, with libclang. */
#pragma once

#include "nest/nest.h"

typedef struct {
    const char *path;
    const char *text;          /* the file's contents, or NULL to read path */
    const char *function;      /* NULL where the file leaves no choice */
    const char *const *cflags; /* the compiler's flags, or NULL; those that do not matter to parsing are ignored */
    const char *helper;        /* a function that is no candidate, like main; may be NULL */
    /* Loops under OpenMP's pragmas are read too. If the flags turn OpenMP on, new loops must bring their own threads.
     * If not, a build that does gets the original loops. */
    bool reads_openmp;
} ReadRequest;

bool flags_have_openmp(const char *const *cflags);

/* Fails if the file does not compile or the function cannot be chosen. Loops that are not understood are refusals. */
Function *function_read(const ReadRequest *request, GError **error);
Function *function_of(struct Source *source); /* takes the source, which may be NULL */

/* Finds the regions anew, knowing the integers of a call (name -> long *). A step or stride that a parameter gives can
 * then be read, in a region that assumes its value. */
void function_read_again(Function *function, GHashTable *values);

void function_free(Function *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Function, function_free)

/* The function that the request names, or else all that have loops, in the file's order; main is one like any other.
 * There is at least one, be it without loops. The array frees them. */
GPtrArray *functions_read(const ReadRequest *request, GError **error);
