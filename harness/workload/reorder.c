#include "workload/reorder.h"

#include "nest/emit/emit.h"

#include <string.h>

/* The unused loop with the longest name that `text` starts with; band->loops if there is none. */
static unsigned loop_named(const Band *band, const char *text, unsigned used)
{
    unsigned found = band->loops;
    size_t longest = 0;
    for (unsigned loop = 0; loop < band->loops; loop++) {
        const char *name = band_loop(band, loop)->counter->name;
        if (!(used >> loop & 1) && g_str_has_prefix(text, name) && strlen(name) > longest) {
            found = loop;
            longest = strlen(name);
        }
    }
    return found;
}

static bool parse_order(const Band *band, const char *text, Transform *transform)
{
    unsigned used = 0;
    for (unsigned position = 0; position < band->loops; position++) {
        text += strspn(text, " ,");
        const unsigned loop = loop_named(band, text, used);
        if (loop == band->loops)
            return false;
        transform->order[position] = loop;
        used |= 1U << loop;
        text += strlen(band_loop(band, loop)->counter->name);
    }
    return text[strspn(text, " ,")] == '\0';
}

char *kernel_reordered_text(const Kernel *kernel, const char *order, GError **error)
{
    const char *path = kernel->function->path;
    g_autoptr(NestPlan) plan = nest_plan_new(kernel->function);
    g_autofree char *obstacle = nest_plan_obstacle(plan);
    if (obstacle) {
        fail_input(error, "%s", obstacle);
        return NULL;
    }
    g_autofree Transform *transforms = g_new(Transform, plan->bands->len);
    const Band *deepest = g_ptr_array_index(plan->bands, 0);
    for (unsigned b = 0; b < plan->bands->len; b++) {
        const Band *band = g_ptr_array_index(plan->bands, b);
        deepest = band->loops > deepest->loops ? band : deepest;
        transforms[b] = transform_identity();
    }
    Transform *transform = &transforms[deepest->number];
    const unsigned line = band_loop(deepest, 0)->line;
    g_autofree char *written = transform_describe(transform, deepest);
    if (!parse_order(deepest, order, transform))
        fail_at(error, path, line, "\"%s\" is no order of these loops, which stand in the %s", order, written);
    else if (!transform_is_identity(transform, deepest) && !nest_plan_can_be_bare(plan))
        fail_at(error, path, line, "another order needs an array in place of a scalar; write that order out by hand");
    else if (transform_check(transform, deepest, path, error))
        return nest_plan_emit(plan, &(EmitRequest){.transforms = transforms, .is_bare = true});
    return NULL;
}
