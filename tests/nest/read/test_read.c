#include "nest/affine.h"
#include "nest/read/read.h"
#include "support/support.h"

#include <string.h>

#define I_N "for (int i = 0; i < n; i++) "

static Function *read_text(const char *text, const char *const *cflags)
{
    g_autoptr(GError) error = NULL;
    Function *function = function_read(&(ReadRequest){"in.c", text, .cflags = cflags}, &error);
    assert_no_error(error);
    return function;
}

static const Region *only_region(const Function *function)
{
    if (function->refusals->len > 0)
        fail_msg("%s", ((Refusal *)function->refusals->pdata[0])->reason);
    assert_int_equal(function->regions->len, 1);
    return function->regions->pdata[0];
}

static const Variable *variable_named(const Region *region, const char *name)
{
    for (unsigned a = 0; a < region->arrays->len; a++) {
        const Variable *variable = ((const Array *)region->arrays->pdata[a])->variable;
        if (strcmp(variable->name, name) == 0)
            return variable;
    }
    g_error("no variable %s", name);
}

static bool has_size(const Region *region, const char *text)
{
    return isl_set_find_dim_by_name(region->assumption, isl_dim_param, text) >= 0;
}

static void assert_region_text(const Function *function, unsigned index, const char *expected)
{
    const Region *region = function->regions->pdata[index];
    g_autofree char *text = g_strndup(function->text + region->begin, region->end - region->begin);
    assert_string_equal(text, expected);
}

static void flat_subscripts_are_split_where_columns_stay_in_their_row(void **state G_GNUC_UNUSED)
{
    g_autoptr(Function) function = read_text(
        "void f(int n, int m, int ld, float *a) {" I_N "for (int j = 0; j < m; j++) a[i * ld + j] = 0; }", NULL);
    const Region *region = only_region(function);
    const Statement *statement = region->statements->pdata[0];
    isl_map *found = access_map(statement->target, statement);
    isl_map *expected =
        isl_map_read_from_str(function->isl, "[n, m] -> { [i, j] -> [i, j] : 0 <= i < n and 0 <= j < m }");
    assert_true(isl_map_is_equal(found, expected) == isl_bool_true);
    isl_map_free(found);
    isl_map_free(expected);
    g_autoptr(isl_set) assumption =
        isl_set_read_from_str(function->isl, "[n, m, ld] -> { : n <= 0 or m <= 0 or m <= ld }");
    assert_true(isl_set_is_equal(region->assumption, assumption) == isl_bool_true);
    assert_string_equal(statement->target->array->row_stride.terms[0].factors[0]->name, "ld");
}

static void macros_keep_their_spelling(void **state G_GNUC_UNUSED)
{
    g_autoptr(Function) function =
        read_text("#define M 10+1\n#define LD WIDTH\n#define AT(i, j) a[(i) * LD + (j)]\n"
                  "#define REAL(x) x##f\n#define TYPE float\nenum { K = 2 };\n"
                  "void f(TYPE *a) { for (int i = K; i < M; i++)\n"
                  "  for (int j = 0; j < WIDTH - 1; j++) {\n"
                  "    TYPE t = REAL( /* half */ 0.5); AT(i, j) = t * (TYPE)j; } }",
                  (const char *const[]){"-D", "WIDTH=64", "-fipa-pta", "-Wlogical-op", NULL});
    const Region *region = only_region(function);
    assert_true(has_size(region, "(long)(M)") && has_size(region, "(long)(LD)") && has_size(region, "(long)K"));
    assert_true(has_size(region, "(long)(WIDTH)"));
    assert_string_equal(((Statement *)region->statements->pdata[0])->value->text, "(REAL( 0.5))");
    assert_string_equal(((Statement *)region->statements->pdata[1])->value->operands[1]->text, "TYPE");
    assert_string_equal(variable_named(region, "t")->type_text, "TYPE");
    assert_true(variable_named(region, "a")->type_varies);
    assert_true(g_hash_table_contains(region->taken, "AT") && g_hash_table_contains(region->taken, "t"));
}

static void a_helpers_conversions_are_marked_as_frozen(void **state G_GNUC_UNUSED)
{
    g_autoptr(Function) function = read_text("typedef float real; static real twice(real x) { return 2 * x; }\n"
                                             "void f(int n, real *a) {" I_N "a[i] = twice(a[i]) + (float)i; }",
                                             NULL);
    const Expression *sum = ((Statement *)only_region(function)->statements->pdata[0])->value;
    assert_true(sum->operands[0]->is_frozen && !sum->operands[1]->is_frozen);
}

static void two_names_for_one_number_inside_a_macro_are_guarded(void **state G_GNUC_UNUSED)
{
    g_autoptr(Function) function = read_text("#define N 8\n#define LD N\n#define AT(i, j) a[(i) * LD + (j)]\n"
                                             "void f(int n, float *a) {" I_N "AT(i, N - 1) = 0; }",
                                             NULL);
    const Region *region = only_region(function);
    assert_int_equal(region->guards->len, 1);
    assert_string_equal(region->guards->pdata[0], "(LD) == (N)");
}

static void variables_say_what_may_overlap(void **state G_GNUC_UNUSED)
{
    g_autoptr(Function) function =
        read_text("double g[9]; void use(double *);\n"
                  "void f(int n, double a[restrict n], const double *__restrict b, double c[n][2]) {\n"
                  "  double own[n], lent[n], sum = 0; use(lent);\n" I_N
                  "{ a[i] = own[i] = b[i] + c[i][0] + g[i] + lent[i]; sum += a[i]; } use(&sum); }",
                  NULL);
    const Region *region = only_region(function);
    assert_true(variable_named(region, "a")->is_restrict && variable_named(region, "b")->is_restrict);
    assert_true(variable_named(region, "b")->is_const && !variable_named(region, "b")->type_varies);
    assert_true(variable_named(region, "c")->is_pointer && !variable_named(region, "c")->is_restrict);
    assert_true(variable_named(region, "g")->is_reachable && variable_named(region, "lent")->is_reachable);
    assert_false(variable_named(region, "own")->is_reachable);
    assert_true(variable_named(region, "sum")->is_reachable);
}

static void restrict_says_nothing_about_a_pointer_derived_from_it(void **state G_GNUC_UNUSED)
{
    g_autoptr(Function) function =
        read_text("void f(int n, double *restrict a) { double *p = a + 1;" I_N "p[i] = a[i]; }", NULL);
    assert_false(variable_named(only_region(function), "a")->is_restrict);
}

static void a_temporary_is_private_only_if_its_value_goes_nowhere(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *before, *after;
        unsigned depth;
    } uses[] = {
        {"", "", 1},
        {"", "t = 1; a[0] = t;", 1},
        {"a[0] = t;", "", 1},
        {"", "a[0] = t;", 0},
        {"", "if (n) t = 1; a[0] = t;", 0},
        {"while (a[0] < t) {", "}", 0},
        {"again: a[0] = t;", "if (a[1]) goto again;", 0},
        {"double *p = &t;", "a[0] = *p;", 0},
        {"", "\n#ifdef DEBUG\n a[0] = t;\n#endif\n", 0},
    };
    for (size_t u = 0; u < G_N_ELEMENTS(uses); u++) {
        g_autofree char *text =
            g_strdup_printf("void f(int n, double *a) { double t = 0; %s" I_N "{ t = a[i]; a[i] = t * t; } %s }",
                            uses[u].before, uses[u].after);
        g_autoptr(Function) function = read_text(text, NULL);
        assert_int_equal(function->regions->len, 1);
        if (variable_named(function->regions->pdata[0], "t")->private_depth != uses[u].depth)
            fail_msg("%s", text);
    }
}

static void nests_inside_and_beside_opaque_code_become_regions(void **state G_GNUC_UNUSED)
{
    g_autoptr(Function) function = read_text("\xef\xbb\xbf#define ID(x) x\r\nvoid log_step(int);\r\n"
                                             "void f(int n, double *a) {\r\n#pragma scop\r\n"
                                             "  for (int t = 0; t < n; t++) {\r\n"
                                             "    " I_N "a[t * n + i] = ID(t) /* ; */ ;\r\n    log_step(t);\r\n  }\r\n"
                                             "  if (a[0] > 0) " I_N "{ a[i] = 0; } else " I_N "a[i]++;\r\n"
                                             "#pragma endscop\r\n}\r\n",
                                             NULL);
    assert_int_equal(function->refusals->len, 1);
    assert_int_equal(((Refusal *)function->refusals->pdata[0])->line, 7);
    assert_int_equal(function->regions->len, 3);
    assert_region_text(function, 0, I_N "a[t * n + i] = ID(t) /* ; */ ;");
    assert_region_text(function, 1, I_N "{ a[i] = 0; }");
    assert_region_text(function, 2, I_N "a[i]++;");
    assert_true(has_size(function->regions->pdata[0], "t"));
    assert_true(((Region *)function->regions->pdata[0])->is_enclosed);
}

static void a_declaration_or_a_changed_size_separates_regions(void **state G_GNUC_UNUSED)
{
    g_autoptr(Function) function =
        read_text("void f(int n, double *a) {" I_N "a[i] = 0; double s = 1;" I_N "a[i] += s; s = 2;" I_N
                  "a[i] *= s; s = 3; {" I_N "a[i]++; n--;" I_N "a[i]--; } }",
                  NULL);
    assert_int_equal(function->regions->len, 4);
    assert_region_text(function, 1, I_N "a[i] += s; s = 2;" I_N "a[i] *= s;");
}

static void what_is_not_understood_is_refused_with_its_line_and_reason(void **state G_GNUC_UNUSED)
{
    /* Each is the third line of its file, not counting the five of `either`, up to any line break of its own. */
    static const struct {
        const char *code, *reason;
        unsigned line;
    } refused[] = {
        {"while (n--) a[n] = 0;", "while loop", 3},
        {I_N "{\n if (i > 3) break; a[i] = 0; }", "jumps out", 4},
        {I_N "a[i] = g(i);", "side effects", 3},
        {I_N "a[i] = cos(i);", "side effects", 3},
        {I_N "v[i] = 0;", "volatile", 3},
        {I_N "pp[i][0] = 0;", "pointer to pointers", 3},
        {I_N "a[k[i]] = 0;", "depends on the data `k[i]`", 3},
        {I_N "a[i * i] = 0;", "not affine", 3},
        {I_N "a[i / 2] = 0;", "not affine", 3},
        {I_N "n--;", "the loops change it", 3},
        {I_N "a[i] *= 2.0L;", "long double", 3},
        {I_N "*a++ = 0;", "assigns inside", 3},
        {I_N "{ *a = 0; a++; }", "move the pointer", 3},
        {I_N "a[i] = s->x;", "struct", 3},
        {I_N "{ a[i] = 0; i++; }", "does not count", 3},
        {I_N "{ static int c; a[i] = c++; }", "declared in the nest", 3},
        {I_N "if (a[i] > 0) " I_N "v[i] = 0;", "guards a loop", 3},
        {I_N "{ if (i) { if (i > 2) continue; } a[i] = 0; }", "jumps out", 3},
        {I_N "{ again: a[i]++; } if (a[0] < 9) goto again;", "a label", 3},
        {I_N "a[i] = count(i);", "side effects", 3},
        {I_N "a[i] = first(i, g(i));", "side effects", 3},
        {"int width = 2; " I_N "a[below(i)] = width;", "side effects", 3},
        {I_N "a[i] = either(i);", "side effects", 3},
        {"\n#pragma acc kernels\n" I_N "a[i] = 0;", "pragma", 4},
        {I_N "switch (i) { case 1: a[i] = 0; }", "switch", 3},
        {I_N ";", "assigns nothing", 3},
        {"for (int i = 0; i < n; i += n) a[i] = 0;", "not a constant", 3},
        {"for (int i = 0; i < 9 / n; i++) a[i] = 0;", "not a constant", 3},
        {"for (float x = 0; x < n; x++) a[0] = x;", "not a plain integer", 3},
        {"int i; for (i = 0; i < n; i++) a[i] = 0; a[0] = i;", "read after its loop", 3},
        {"for (unsigned char i = 0; i < 300; i++) a[i] = 0;", "wraps round", 3},
        {"for (unsigned long i = n; i >= 0; i--) a[i] = 0;", "wraps round", 3},
        {I_N "{\n#ifdef X\n a[i] = 1;\n#endif\n a[i]++; }", "#ifdef is inside", 4},
        {"\n#pragma omp parallel for\n" I_N I_N "a[i] = 0;", "pragma", 4},
        {"\n#ifdef _OPENMP\n#pragma omp parallel\n#endif\n{" I_N "a[i] = 0; }", "pragma", 5},
        {"_Pragma(\"omp simd\") " I_N "a[i] = 0;", "pragma", 3},
        {"\n#define SIMD _Pragma(\"omp simd\")\n" I_N "{ SIMD " I_N "a[i] = 0; }", "pragma", 5},
        {"\n#define BOTH " I_N "a[i] = 0; a[0] = 1\nBOTH;", "a macro or #include", 5},
        {"\n#define START a[0] = 1; " I_N "\nSTART a[i] = 0;", "a macro or #include", 5},
        {"\n#define N 10+1\n" I_N "a[i * N] = 0;", "put parentheses", 5},
        {"\n#define LESS -1\n" I_N "a[i] = n LESS;", "put parentheses", 5},
        {"\n#define TRACE(x)\n" I_N "{ a[i] = 0; TRACE(i); }", "empty under these flags", 5},
        {"\n#ifdef T\n#define AT(i) a[n - i]\n#else\n#define AT(i) a[i]\n#endif\n" I_N "AT(i) = 0;",
         "another definition", 9},
    };
    for (size_t r = 0; r < G_N_ELEMENTS(refused); r++) {
        g_autofree char *text = g_strdup_printf(
            "double g(int); static double cos(double x) { return g(x); } struct S { double x; };"
            "int width; int count(int i) { return width += i; } int first(int i, int j) { return i; }"
            "int below(int i) { return i + width; }"
            "\n#ifdef X\nint either(int i) { return 1; }\n#else\nint either(int i) { return i; }\n#endif\n"
            "void f(int n, double *a, int *k, volatile double *v, double **pp, struct S *s) {\n%s\n}",
            refused[r].code);
        g_autoptr(Function) function = read_text(text, NULL);
        if (function->regions->len > 0 || function->refusals->len == 0)
            fail_msg("accepted: %s", refused[r].code);
        const Refusal *refusal = function->refusals->pdata[0];
        assert_contains(refusal->reason, refused[r].reason);
        assert_contains(refusal->reason, "; ");
        assert_int_equal(refusal->line, refused[r].line + 5);
    }
}

static Function *read_openmp(const char *code, const char *flag)
{
    g_autofree char *text = g_strdup_printf("void g(void); void f(int n, double *a) { int i, j;\n%s }", code);
    g_autoptr(GError) error = NULL;
    Function *function = function_read(
        &(ReadRequest){"in.c", text, .cflags = (const char *[]){flag, NULL}, .reads_openmp = true}, &error);
    assert_no_error(error);
    return function;
}

#define PARALLEL                                                                                                       \
    "#ifdef _OPENMP\n#pragma omp parallel for private(j)\n#endif\n" I_N                                                \
    "\n#pragma GCC unroll 2\nfor (j = 0; j < n; j++) a[i] += j;"

static void pragmas_stay_with_the_original_loops(void **state G_GNUC_UNUSED)
{
    g_autoptr(Function) serial = read_openmp(PARALLEL, NULL);
    assert_contains(only_region(serial)->guards->pdata[0], "#ifdef _OPENMP");
    assert_int_equal(only_region(serial)->openmp_line, 3);
    assert_region_text(serial, 0, PARALLEL);
    g_autoptr(Function) old_mac = read_openmp("#pragma omp for \\\r nowait\r" I_N "a[i] = 0;", NULL);
    assert_int_equal(only_region(old_mac)->openmp_line, 2);
    g_autoptr(Function) threaded = read_openmp(PARALLEL, "-fopenmp");
    assert_int_equal(only_region(threaded)->guards->len, 0);
    static const char *const untouched[][2] = {
        {"#pragma omp for collapse(2)\n" I_N I_N "{ g();" I_N "a[i] = 0; }", NULL},
        {"#pragma omp for\n" I_N "a[i] = 0;", "-fopenmp"},
        {"#pragma omp parallel for reduction(+ : j)\n" I_N "j += a[i];", "-fopenmp"},
        {"#pragma omp for\n#define N n\n" I_N "a[i] = 0;", NULL},
    };
    for (size_t u = 0; u < G_N_ELEMENTS(untouched); u++) {
        g_autoptr(Function) function = read_openmp(untouched[u][0], untouched[u][1]);
        assert_int_equal(function->regions->len, 0);
    }
}

static void only_the_inner_loops_of_too_deep_a_nest_are_read(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new("void f(int n, double *a) {");
    for (int d = 0; d <= MAX_DEPTH; d++)
        g_string_append(text, I_N);
    g_string_append(text, "a[i]++; }");
    g_autoptr(Function) function = read_text(text->str, NULL);
    assert_contains(((Refusal *)function->refusals->pdata[0])->reason, "loops deep");
    const Statement *statement = ((Region *)function->regions->pdata[0])->statements->pdata[0];
    assert_int_equal(statement->depth, MAX_DEPTH);
    assert_string_not_equal(statement->loops[0]->counter->name, statement->loops[1]->counter->name);
}

static void the_function_is_chosen_where_the_file_leaves_no_doubt(void **state G_GNUC_UNUSED)
{
    static const char two[] = "#include <omp.h>\nstatic int twice(int x) { return 2 * x; }\n"
                              "void fill(int n, int *a) {" I_N "a[i] = 1; }\n"
                              "static void work(int n, int *a) {" I_N "a[i]++; }\n"
                              "int main(void) { int n = 1, a[1];" I_N "work(n, a); return omp_get_thread_num(); }";
    g_autoptr(GError) error = NULL;
    g_autoptr(Function) function = function_read(&(ReadRequest){"in.c", two, .helper = "fill"}, &error);
    assert_no_error(error);
    assert_string_equal(function->name, "work");
    assert_true(g_str_has_prefix(function->text + function->begin, "static void work"));
    assert_null(function_read(&(ReadRequest){"in.c", two, .function = NULL}, &error));
    assert_error(error, ERROR_INPUT, "--function: twice, fill, work");
    g_clear_error(&error);
    assert_null(function_read(&(ReadRequest){"in.c", two, .function = "wrok"}, &error));
    assert_error(error, ERROR_INPUT, "no function `wrok`");
}

static void files_that_cannot_be_read_say_where_and_why(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *header = temp_file(folder, "bad.h", "\nint x = ;\n");
    g_autofree char *includer = temp_file(folder, "a.c", "#include \"bad.h\"\n");
    g_autofree char *broken = temp_file(folder, "b.c", "void f(void)\n{\n    x = 1;\n}\n");
    g_autofree char *empty = temp_file(folder, "c.c", "");
    g_autofree char *wide = temp_file(folder, "d.c", "");
    assert_true(g_file_set_contents(wide, "\xff\xfev\0o\0", 6, NULL));
    const char *const expected[][2] = {{includer, "bad.h:2: "},        {broken, "b.c:3: use of undeclared"},
                                       {empty, "defines no function"}, {wide, "UTF-16"},
                                       {folder, "not a file"},         {"missing.c", "missing.c: No such file"}};
    for (size_t e = 0; e < G_N_ELEMENTS(expected); e++) {
        g_autoptr(GError) error = NULL;
        assert_null(function_read(&(ReadRequest){.path = expected[e][0]}, &error));
        assert_error(error, ERROR_INPUT, expected[e][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_subscripts_are_split_where_columns_stay_in_their_row),
        cmocka_unit_test(macros_keep_their_spelling),
        cmocka_unit_test(a_helpers_conversions_are_marked_as_frozen),
        cmocka_unit_test(two_names_for_one_number_inside_a_macro_are_guarded),
        cmocka_unit_test(variables_say_what_may_overlap),
        cmocka_unit_test(restrict_says_nothing_about_a_pointer_derived_from_it),
        cmocka_unit_test(a_temporary_is_private_only_if_its_value_goes_nowhere),
        cmocka_unit_test(nests_inside_and_beside_opaque_code_become_regions),
        cmocka_unit_test(a_declaration_or_a_changed_size_separates_regions),
        cmocka_unit_test(what_is_not_understood_is_refused_with_its_line_and_reason),
        cmocka_unit_test(pragmas_stay_with_the_original_loops),
        cmocka_unit_test(only_the_inner_loops_of_too_deep_a_nest_are_read),
        cmocka_unit_test(the_function_is_chosen_where_the_file_leaves_no_doubt),
        cmocka_unit_test(files_that_cannot_be_read_say_where_and_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
