/* From the loop-nest form to isl. Every result is the caller's to free, and every isl argument is only borrowed. */
#pragma once

#include "nest/nest.h"

#include <isl/aff.h>
#include <isl/space.h>
#include <isl/val.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_set, isl_set_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_space, isl_space_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_pw_aff, isl_pw_aff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_val, isl_val_free)

/* Empty arrays that free their isl_set, or their isl_aff. */
GPtrArray *sets_new(void);
GPtrArray *affs_new(void);

/* What multiplies the counter at `depth`. */
long aff_factor(isl_aff *aff, unsigned depth);

/* Between these two, isl gives NULL for everything once it has done so many operations, of which it does about a
 * million a second. The second says whether it kept within them. */
void quota_begin(isl_ctx *isl, unsigned long operations);
bool quota_end(isl_ctx *isl);

/* The id of the parameter that stands for a size. */
isl_id *size_id(isl_ctx *isl, const Variable *size);

/* An affine polynomial as a function on `space`, whose dimensions are the counters of `loops`. Any other variable is a
 * parameter. `loops` may be NULL for a space without dimensions. */
isl_aff *polynomial_on_space(const Polynomial *affine, isl_space *space, const Loop *const *loops);

/* The same on the space of a statement's domain. */
isl_aff *polynomial_to_aff(const Polynomial *affine, const Statement *statement);

/* Counters -> subscripts, in unnamed tuples, restricted to where the access runs. */
isl_map *access_map(const Access *access, const Statement *statement);
