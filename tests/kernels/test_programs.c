/* Each bundled program, on an input of each kind, against an answer that does not come from it. */
#include "support/support.h"
#include "workload/program.h"

#include <complex.h>
#include <gsl/gsl_eigen.h>
#include <math.h>
#include <string.h>

enum { DUKTAPE, JSON, IMAGES, FONT, RENDER, SPECTRUM, LATTICE, PROGRAM_COUNT };
static const char *const SOURCES[PROGRAM_COUNT][4] = {
    {"duktape.c"},
    {"json.cpp"},
    {"images.c"},
    {"font.c"},
    {"render.cpp"},
    {"spectrum.c"},
    {"lattice/main.f90", "lattice/solver.f90", "lattice/field.f90"},
};
static char *executables[PROGRAM_COUNT];

static void build(size_t index, void *folder)
{
    const ProgramRequest request = {.sources = SOURCES[index], .cflags = "-O0", .directory = folder};
    g_autoptr(Program) program = program_load(&request, NULL);
    executables[index] = program ? program_build(program, NULL, NULL, NULL) : NULL;
}

/* The stdout of a script that must succeed, in which `show` runs the program on this input. */
static char *run(int program, int input, const char *script)
{
    assert_non_null(executables[program]);
    g_autofree char *tasks = project_path("kernels/programs/tasks.js");
    g_autofree char *executable = g_shell_quote(executables[program]), *quoted_tasks = g_shell_quote(tasks);
    g_autofree char *whole = g_strdup_printf("set -e; export LC_ALL=C; show() { %s 1 %d show <%s; }\n%s", executable,
                                             input, quoted_tasks, script);
    g_auto(CommandRun) result = run_shell(NULL, whole);
    assert_status(result, 0);
    return g_steal_pointer(&result.out);
}

static double next_number(char **cursor)
{
    const char *start = *cursor;
    const double value = g_ascii_strtod(start, cursor);
    assert_true(*cursor != start);
    return value;
}

/* Moves past the next `word`; false if there is none. */
static bool find(char **cursor, const char *word)
{
    char *found = strstr(*cursor, word);
    if (found)
        *cursor = found + strlen(word);
    return found != NULL;
}

static void assert_two_equal_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    assert_int_equal(g_strv_length(lines), 3);
    assert_true(*lines[0]);
    assert_string_equal(lines[0], lines[1]);
}

static void the_scripts_count_words_like_uniq_and_calculate_like_the_shell(G_GNUC_UNUSED void **state)
{
    g_autofree char *words = run(DUKTAPE, 1,
                                 "show >out; sed -n 's/^concordance //p' out\n"
                                 "echo $(sed -n 's/^text //p' out | tr A-Z a-z | tr -s '. ' '\\n' | sort | uniq -c | "
                                 "sed 's/ *\\(.*\\) \\(.*\\)/\\2=\\1/')");
    assert_two_equal_lines(words);
    g_autofree char *values =
        run(DUKTAPE, 2, "show >out; sed -n 's/^calculator //p' out; echo $(($(sed -n 's/^expression //p' out)))");
    assert_two_equal_lines(values);
}

static void jq_finds_the_same_leaves_in_the_documents(G_GNUC_UNUSED void **state)
{
    for (int input = 1; input <= 2; input++) {
        g_autofree char *verdicts =
            run(JSON, input,
                "show | jq -sc '[range(0; length - 1; 2) as $i | .[$i + 1] as $said | [.[$i] | .. | scalars] | "
                "length == $said.leaves and (([.[] | numbers] | add) - $said.total | fabs) < 0.001] | unique'");
        assert_string_equal(verdicts, "[true]\n");
    }
}

static void netpbm_decodes_the_pictures_alike(G_GNUC_UNUSED void **state)
{
    for (int input = 1; input <= 2; input++) {
        /* JPEG decoders may round and upsample differently. */
        g_autofree char *differences =
            run(IMAGES, input,
                "show >out; pngtopnm picture.png >png; jpegtopnm picture.jpg >jpg; bmptopnm picture.bmp >bmp; tgatoppm "
                "picture.tga >tga\n"
                "for format in png bmp tga jpg; do rawtoppm $(sed -n 2p png) picture.$format.rgb | pamarith "
                "-difference - $format | pamsumm -max -brief; done");
        assert_true(g_regex_match_simple("^0\n0\n0\n[0-3]\n$", differences, 0, 0));
    }
}

/* By Green's theorem. A parabola takes in two thirds of its control points' triangle. */
static double contour_area(char **cursor, int points, bool is_curved)
{
    double complex place[32];
    assert_in_range(points, 6, G_N_ELEMENTS(place));
    for (int i = 0; i < points; i++) {
        place[i] = next_number(cursor);
        place[i] += next_number(cursor) * I;
    }
    double area = 0;
    for (int i = 0; i < points; i += 2) {
        const double complex from = place[i], control = place[i + 1], to = place[(i + 2) % points];
        area += cimag(conj(from) * to) / 2 + cimag(conj(control - from) * (to - from)) / (is_curved ? 3 : 2);
    }
    return fabs(area);
}

static void a_glyph_takes_as_much_ink_as_its_outline_encloses(G_GNUC_UNUSED void **state)
{
    for (int input = 1; input <= 2; input++) {
        g_autofree char *shown = run(FONT, input, "show");
        g_auto(GStrv) lines = g_strsplit(shown, "\n", -1);
        double areas[UCHAR_MAX + 1] = {0};
        unsigned checked = 0;
        for (GStrv line = lines; *line; line++) {
            char *cursor = *line;
            if (find(&cursor, "outline ")) {
                double *area = &areas[(unsigned char)*cursor++];
                const int points = (int)next_number(&cursor);
                *area = contour_area(&cursor, points, input == 2);
                *area -= contour_area(&cursor, points, input == 2);
            } else if (find(&cursor, "ink ")) {
                const double area = areas[(unsigned char)*cursor++], scale = next_number(&cursor) / 1000;
                /* Curves are drawn as chords within 0.35 pixels of them. */
                assert_near(next_number(&cursor) / 255 / (area * scale * scale), 1, input == 2 ? 0.08 : 0.01);
                checked++;
            }
        }
        assert_true(checked >= 100);
    }
}

typedef struct {
    bool is_box;
    double centre[3], radius;
} Solid;

/* From a point to the nearest solid; for a box, along the axis on which it is furthest. */
static double clearance(const GArray *solids, const double *direction, double along)
{
    double least = INFINITY;
    for (guint i = 0; i < solids->len; i++) {
        const Solid *solid = &g_array_index(solids, Solid, i);
        double distance = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double offset = fabs(direction[axis] * along - solid->centre[axis]);
            distance = solid->is_box ? fmax(distance, offset) : hypot(distance, offset);
        }
        least = fmin(least, distance - solid->radius);
    }
    return least;
}

static void rays_end_where_marching_ends_and_no_light_is_lost(G_GNUC_UNUSED void **state)
{
    for (int input = 1; input <= 2; input++) {
        g_autofree char *shown = run(RENDER, input, "show | awk '!/^ray/ || NR % 31 == 0'");
        assert_contains(shown, "light 1.0000 1.0000 1.0000");
        g_autoptr(GArray) solids = g_array_new(false, false, sizeof(Solid));
        char *cursor = shown;
        while (find(&cursor, "solid ")) {
            Solid solid = {.is_box = next_number(&cursor) != 0};
            for (int axis = 0; axis < 3; axis++)
                solid.centre[axis] = next_number(&cursor);
            solid.radius = next_number(&cursor);
            g_array_append_val(solids, solid);
        }
        unsigned hits = 0;
        while (find(&cursor, "ray ")) {
            double direction[3], along = 0;
            for (int axis = 0; axis < 3; axis++)
                direction[axis] = next_number(&cursor);
            for (double step; along < 10 && (step = clearance(solids, direction, along)) > 1e-9;)
                along += step;
            assert_near(fmin(next_number(&cursor), 10), fmin(along, 10), 1e-5);
            hits += along < 10;
        }
        assert_true(hits >= 20);
    }
}

static void gsl_finds_the_same_eigenvalues(G_GNUC_UNUSED void **state)
{
    for (int input = 1; input <= 2; input++) {
        g_autofree char *shown = run(SPECTRUM, input, "show");
        assert_contains(shown, "matrix ");
        for (char *cursor = shown; find(&cursor, "matrix ");) {
            const size_t order = (size_t)next_number(&cursor);
            g_autofree double *elements = g_new0(double, order *order), *values = g_new(double, order);
            for (size_t i = 0; i < order; i++)
                for (size_t j = 0; j <= i; j++)
                    elements[i * order + j] = next_number(&cursor);
            gsl_matrix_view matrix = gsl_matrix_view_array(elements, order, order);
            gsl_vector_view found = gsl_vector_view_array(values, order);
            gsl_eigen_symm_workspace *workspace = gsl_eigen_symm_alloc(order);
            gsl_eigen_symm(&matrix.matrix, &found.vector, workspace);
            gsl_eigen_symm_free(workspace);
            assert_near(next_number(&cursor), gsl_vector_max(&found.vector), 1e-7);
        }
    }
}

enum { SIDE = 4, SITES = SIDE * SIDE * SIDE * SIDE };

/* In the order in which Fortran stores them. */
typedef struct {
    double complex links[SITES][4][3][3], source[SITES][3], solution[SITES][3];
} Lattice;

/* Adds each link's terms to both of its ends, where the program gathers them at one. */
static void subtract_hops(const Lattice *lattice, double complex (*residual)[3])
{
    for (int site = 0; site < SITES; site++) {
        for (int axis = 0, stride = 1, parity = 0; axis < 4; parity += site / stride % SIDE, axis++, stride *= SIDE) {
            const int next = site + (site / stride % SIDE == SIDE - 1 ? 1 - SIDE : 1) * stride;
            for (int element = 0; element < 9; element++) {
                const int row = element % 3, column = element / 3;
                const double complex hop = lattice->links[site][axis][column][row] * (parity % 2 ? -0.5 : 0.5);
                residual[site][row] -= hop * lattice->solution[next][column];
                residual[next][column] += conj(hop) * lattice->solution[site][row];
            }
        }
    }
}

static void the_propagator_solves_the_dirac_equation(G_GNUC_UNUSED void **state)
{
    for (int input = 1; input <= 2; input++) {
        g_autofree char *shown = run(LATTICE, input, "show");
        char *cursor = shown;
        const double mass = next_number(&cursor);
        g_autofree Lattice *lattice = g_new(Lattice, 1);
        for (size_t i = 0; i < sizeof *lattice / sizeof(double); i++)
            ((double *)lattice)[i] = next_number(&cursor);
        assert_true(cabs(lattice->source[0][0]) > 0.1);
        subtract_hops(lattice, lattice->source);
        for (int site = 0; site < SITES; site++)
            for (int colour = 0; colour < 3; colour++)
                assert_near(cabs(lattice->source[site][colour] - mass * lattice->solution[site][colour]), 0, 1e-5);
    }
}

static void output_repeats_and_depends_on_the_input(G_GNUC_UNUSED void **state)
{
    for (int program = 0; program < PROGRAM_COUNT; program++) {
        g_autofree char *first = run(program, 1, "show | cksum"), *again = run(program, 1, "show | cksum"),
                        *other = run(program, 3, "show | cksum");
        assert_string_equal(first, again);
        assert_string_not_equal(first, other);
    }
}

int main(void)
{
    g_autofree char *folder = project_path("kernels/programs");
    process_parallel(PROGRAM_COUNT, build, folder, NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scripts_count_words_like_uniq_and_calculate_like_the_shell),
        cmocka_unit_test(jq_finds_the_same_leaves_in_the_documents),
        cmocka_unit_test(netpbm_decodes_the_pictures_alike),
        cmocka_unit_test(a_glyph_takes_as_much_ink_as_its_outline_encloses),
        cmocka_unit_test(rays_end_where_marching_ends_and_no_light_is_lost),
        cmocka_unit_test(gsl_finds_the_same_eigenvalues),
        cmocka_unit_test(the_propagator_solves_the_dirac_equation),
        cmocka_unit_test(output_repeats_and_depends_on_the_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
