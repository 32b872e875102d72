/* However a program's blocks and functions are shuffled, split, copied and padded, it must do the same. */
#include "layout/binary.h"
#include "layout/genome.h"
#include "layout/plan.h"
#include "support/laid_out.h"
#include "support/support.h"

static unsigned below(GRand *random, unsigned limit)
{
    return (unsigned)g_rand_int_range(random, 0, (gint32)limit);
}

static void insert_anywhere(GRand *random, GArray *array, unsigned first, const void *element)
{
    g_array_insert_vals(array, first + below(random, array->len - first + 1), element, 1);
}

static AsmStep draw_step(GRand *random, unsigned block)
{
    const unsigned padding = below(random, 40) == 0 ? 36000 : below(random, 8) == 0 ? 4 * below(random, 200) : 0;
    const bool is_realigned = below(random, 4) > 0, is_aligned = is_realigned && below(random, 4) == 0;
    return (AsmStep){block,  false, g_rand_boolean(random), is_realigned, is_aligned ? 5 : 0, is_aligned ? 20 : 0,
                     padding};
}

static void shuffle_blocks(GRand *random, const AsmFunction *function, Placement *placement)
{
    GArray *hot = placement->steps = g_array_new(false, false, sizeof(AsmStep));
    g_autoptr(GArray) cold = g_array_new(false, false, sizeof(AsmStep));
    const bool has_cold_pads = g_rand_boolean(random);
    for (unsigned b = 0; b < function->block_count; b++) {
        const AsmBlock *block = &function->blocks[b];
        const bool is_cold =
            block->is_landing_pad ? has_cold_pads : b > 0 && !block->is_anchored && below(random, 3) == 0;
        const AsmStep step = draw_step(random, b);
        insert_anywhere(random, is_cold ? cold : hot, !is_cold && b > 0, &step);
    }
    for (unsigned i = 0; i < hot->len; i++) {
        const AsmBlock *block = &function->blocks[g_array_index(hot, AsmStep, i).block];
        const unsigned successor = g_rand_boolean(random) ? block->next : block->taken;
        if (successor != ASM_NONE && !function->blocks[successor].has_inline && g_rand_boolean(random))
            g_array_insert_vals(hot, i + 1, &(AsmStep){.block = successor, .is_copy = true, .is_realigned = true}, 1);
    }
    placement->hot_count = hot->len;
    g_array_append_vals(hot, cold->data, cold->len);
}

static Layout *draw_layout(const Code *code, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(unsigned));
    for (unsigned r = 0; r < code->routine_count; r++)
        if (!code->routines[r].function->fixed && below(random, 10) > 0)
            insert_anywhere(random, order, 0, &r);
    Layout *layout = layout_new(code);
    for (unsigned i = 0; i < order->len; i++) {
        const Routine *routine = &code->routines[g_array_index(order, unsigned, i)];
        shuffle_blocks(random, routine->function, layout_add(layout, routine));
    }
    return layout;
}

static void check_layout(Subject *subject, Layout *layout)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Executable) executable = layout_build(layout, subject->code, &error);
    layout_free(layout);
    assert_no_error(error);
    subject_check(subject, executable);
}

/* Unless it touches a function that no patch can hold, which the tricky program has. */
static void check_patches(Subject *subject)
{
    g_auto(Genome) genome = genome_new(subject->code);
    GaSettings settings = GA_DEFAULTS;
    settings.most_genes = 4;
    g_auto(Population) population = population_new(&settings, genome.sites->len, 1);
    unsigned patched = 0;
    for (unsigned i = 0; i < population.individuals->len && patched < 2; i++) {
        g_autoptr(Layout) layout = genome_layout(&genome, g_array_index(population.individuals, Individual, i).genes);
        g_autoptr(Executable) quick = patcher_try(genome.patcher, layout);
        if (!quick)
            continue;
        patched++;
        subject_check(subject, quick);
        g_autoptr(Executable) whole = layout_build(layout, subject->code, NULL);
        g_autoptr(Binary) one = binary_open(quick->path, NULL), other = binary_open(whole->path, NULL);
        assert_int_equal(binary_text_bytes(one), binary_text_bytes(other));
        for (const Routine *routine = subject->code->routines;
             routine < subject->code->routines + subject->code->routine_count; routine++)
            assert_int_equal(binary_mark(one, "%u.%u.0", routine->unit, routine->index),
                             binary_mark(other, "%u.%u.0", routine->unit, routine->index));
    }
    assert_int_equal(patched, 2);
}

static void check(const char *cc, const char *cflags)
{
    g_auto(Subject) subject = subject_tricky(cc, cflags);
    for (unsigned r = 0; r < subject.code->routine_count; r++) {
        const AsmFunction *function = subject.code->routines[r].function;
        if (function->fixed && !g_str_equal(function->name, "apart"))
            fail_msg("%s is fixed: %s", function->name, function->fixed);
    }
    const char *more = g_getenv("CACHETRIAL_SHUFFLES");
    for (guint32 seed = 0; seed < (more ? g_ascii_strtoull(more, NULL, 10) : 3); seed++)
        check_layout(&subject, draw_layout(subject.code, seed));

    g_autoptr(GError) error = NULL;
    const Profile *profile = profile_take(subject.code, subject.trials, &error);
    assert_no_error(error);
    check_layout(&subject, plan_layout(subject.code, profile, &STYLES[1]));
    check_patches(&subject);
}

static void optimised_gcc_with_debug_information(G_GNUC_UNUSED void **state)
{
    check("gcc", "-O2 -g -pthread");
}

static void unoptimised_gcc_that_is_position_independent(G_GNUC_UNUSED void **state)
{
    check("gcc", "-O0 -fPIC -fno-plt -ffunction-sections -Wl,--gc-sections -s -pthread");
}

static void clang(G_GNUC_UNUSED void **state)
{
    need_program("clang-19");
    check("clang-19", "-O2 -g -fPIC -pthread");
}

static void gcc_for_aarch64(G_GNUC_UNUSED void **state)
{
    need_program("aarch64-linux-gnu-g++");
    need_program("qemu-aarch64");
    check("aarch64-linux-gnu-gcc", "-O2 -g -fPIC -mbranch-protection=standard -pthread");
}

static void clang_for_aarch64(G_GNUC_UNUSED void **state)
{
    need_program("aarch64-linux-gnu-g++");
    need_program("qemu-aarch64");
    need_program("clang-19");
    check("clang-19", "--target=aarch64-linux-gnu -O2 -fPIC -pthread");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimised_gcc_with_debug_information),
        cmocka_unit_test(unoptimised_gcc_that_is_position_independent),
        cmocka_unit_test(clang),
        cmocka_unit_test(gcc_for_aarch64),
        cmocka_unit_test(clang_for_aarch64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
