/* Distances and traits that were worked out on paper. A store is the line marked S, and its next access that marked N.
 */
#include "model/reuse.h"
#include "nest/read/read.h"
#include "support/native.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { LINE = 64, MIB = 1 << 20 };

typedef struct {
    Function *function;
    ReuseAnalysis *analysis;
} Analysed;

static void analysed_clear(Analysed *analysed)
{
    reuse_analysis_free(analysed->analysis);
    function_free(analysed->function);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysed, analysed_clear)

static GHashTable *sizes_of(const char *settings)
{
    GHashTable *sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) words = g_strsplit_set(settings, ",=", 0);
    for (char **word = words; *word; word += 2)
        g_hash_table_insert(sizes, g_strdup(word[0]), g_memdup2(&(long){strtol(word[1], NULL, 10)}, sizeof(long)));
    return sizes;
}

static Analysed analyse(const ReadRequest *request, GHashTable *sizes)
{
    g_autoptr(GError) error = NULL;
    Function *function = function_read(request, &error);
    assert_no_error(error);
    return (Analysed){function, reuse_analyse(function, sizes, LINE)};
}

static Analysed analyse_f(const char *text, GHashTable *sizes)
{
    return analyse(&(ReadRequest){"f.c", text, .function = "f"}, sizes);
}

static unsigned marked_line(const char *text, const char *mark)
{
    const char *at = strstr(text, mark);
    unsigned line = 1;
    assert_non_null(at);
    for (const char *c = text; c < at; c++)
        line += *c == '\n';
    return line;
}

static const StoreReuse *marked_store(const Analysed *analysed)
{
    const unsigned line = marked_line(analysed->function->text, "/*S*/");
    for (unsigned s = 0; s < analysed->analysis->stores->len; s++) {
        const StoreReuse *store = analysed->analysis->stores->pdata[s];
        if (store->statement->line == line) {
            assert_ptr_equal(reuse_of(analysed->analysis, store->statement), store);
            return store;
        }
    }
    fail_msg("no store is at line %u of\n%s", line, analysed->function->text);
    return NULL;
}

static void the_papers_rule_picks_only_r_in_mega_stream(void **state)
{
    (void)state;
    static const char *const paths[] = {"kernels/mega_stream.c", "kernels/mega_stream_blocked.c"};
    static const double hierarchies[] = {1 * MIB, 20 * MIB, 400 * MIB};
    g_autoptr(GHashTable) sizes = sizes_of("ni=128,ng=16,nj=16,nk=16,nl=16,nm=64");
    for (size_t run = 0; run < 2 * G_N_ELEMENTS(paths); run++) {
        g_auto(Analysed) analysed = analyse(&(ReadRequest){.path = paths[run / 2]}, run % 2 ? sizes : NULL);
        assert_int_equal(analysed.analysis->stores->len, 5);
        for (unsigned s = 0; s < 5; s++) {
            const StoreReuse *store = analysed.analysis->stores->pdata[s];
            const bool is_r = g_str_equal(store->statement->target->array->variable->name, "r");
            for (size_t h = 0; h < G_N_ELEMENTS(hierarchies); h++)
                assert_int_equal(reuse_paper_streams(store, sizes, hierarchies[h]), is_r);
        }
        const StoreReuse *r = analysed.analysis->stores->pdata[0];
        double footprint = 0;
        assert_true(amount_evaluate(r->distance, sizes, &footprint));
        assert_near(footprint, 589302784, 1024);
        assert_true(r->is_last_use && r->is_read_back && !r->is_line_loaded && r->fills_lines);
        assert_false(reuse_paper_streams(r, sizes, 600 * MIB));
    }
}

#define F "void f(int n, int m, double *a, double *b, double *c) {"
#define I " for (int i = 0; i < n; i++) "
#define J " for (int j = 0; j < m; j++) "
#define T " for (int t = 0; t < 100; t++) "
#define S "\n/*S*/ "
#define N "\n/*N*/ "
#define SN "\n/*S*/ /*N*/ "
#define COPY(next)                                                                                                     \
    "static void copy(int len, double *to, double *from) { for (int k = 0; k < len; k++) " next "to[k] = from[k];\n}"
#define STRING_H                                                                                                       \
    "void *memcpy(void *, const void *, unsigned long), *memset(void *, int, unsigned long), *malloc(unsigned long), " \
    "free(void *);"

/* The distance is bytes_n * n + bytes_m * m + bytes_nm * n * m, to within 1% and a few lines. */
typedef struct {
    const char *text;
    NextAccess kind;
    double bytes_n, bytes_m, bytes_nm;
    const char *caveat;
} Case;

static const Case sequences[] = {
    {F I S "a[i] = b[i];" I N "c[i] = a[i]; }", NEXT_READ, .bytes_n = 16},
    {F I S "a[i] = b[i]; for (int i = n - 1; i >= 0; i--)" N "a[i] = 0; }", NEXT_WRITE, .bytes_n = 8},
    {F I S "a[i] = 1;" J "b[j] = b[j] + c[j];" I N "a[i] += 1; }", NEXT_READ, 8, .bytes_m = 16},
    {F I J S "a[i * m + j] = 1;" J I N "b[j] += a[i * m + j]; }", NEXT_READ, .bytes_nm = 5.5},
    {F I J S "a[i * m + j] = 1; for (int k = 0; k < n * m; k++)" N "b[k] = a[k]; }", NEXT_READ, .bytes_nm = 12},
    {F "for (int k = 0; k < n * m; k++)" S "a[k] = 1;" I J N "b[i * m + j] = a[i * m + j]; }", NEXT_READ,
     .bytes_nm = 12},
    {F I J SN "a[(i + 1) * m + j] = a[i * m + j] + b[j]; }", NEXT_READ, .bytes_m = 24},
    {F I SN "a[i + m] = a[i]; }", NEXT_READ, .bytes_m = 16},
    {F I S "a[2 * i] = 1;" I "a[2 * i + 1] = 2;" I N "a[2 * i] = 3; }", NEXT_WRITE, .bytes_n = 16},
    {F "for (int k = 0; k < n; k += 512) { for (int i = k; i < (k + 512 < n ? k + 512 : n); i++)" S "a[i] = 1;"
       "for (int i = k; i < (k + 512 < n ? k + 512 : n); i++)" N "b[i] = a[i]; }}",
     NEXT_READ, .bytes_m = 8 * (512 + 192) / 3000.0},
    {F I S "a[i] = 1;\n#pragma omp parallel for\n" I N "b[i] = a[i]; }", NEXT_READ, .bytes_n = 12},
    {F I S "a[i] = 1; double *end = a + n; while (a != end)" N "*b++ = *a++; }", NEXT_READ, .bytes_n = 12},
    {F I S "a[i] = 1; int k = n; do" N "b[n - k] = a[n - k]; while (--k > 0); }", NEXT_READ, .bytes_n = 12},
    {STRING_H F I S "a[i] = b[i];" N "memcpy(c, a, n * sizeof *a); }", NEXT_READ, .bytes_n = 16},
    {STRING_H F I J S "a[i * m + j] = 1;" N "memset(a, 0, sizeof(double[n][m])); }", NEXT_WRITE, .bytes_nm = 8},
    {STRING_H "void f(int n, int m, double (*a)[n][m]) { double (*p)[m] = *a;" I J S "p[i][j] = 1;" N
              "memset(a, 0, sizeof *a); }",
     NEXT_WRITE, .bytes_nm = 8},
    {F I S "a[i] = 1;" I N "b[i] = a[(i + 1) % n] + a[i == 0 ? n - 1 : i - 1]; }", NEXT_READ, .bytes_n = 12},
    {F I S "a[i] = 1;" I "{ if (i > n / 4) continue; b[i] = a[i]; }" I N "a[i] = 2; }", NEXT_WRITE, .bytes_n = 10},
};

static const Case time_loops[] = {
    {F T "{" I S "a[i] = b[i];" I N "b[i] = a[i]; }}", NEXT_READ, .bytes_n = 16},
    {F T "{" I SN "a[i] = b[i]; double *p = a; a = b; b = p; }}", NEXT_READ, .bytes_n = 16},
    {F T "{" I SN "a[i] = b[i]; double *p = c; c = b; b = a; a = p; }}", NEXT_READ, .bytes_n = 16},
    {F T "{" I SN "a[i] = c[i]; double *p = c; c = b; b = a; a = p; }}", NEXT_READ, .bytes_n = 24},
    {F T "{ double *to = t % 2 ? a : b, *from = t & 1 ? b : a;\n#pragma x\n c[0] = 0;" I SN "to[i] = from[i]; }}",
     NEXT_READ, .bytes_n = 16},
    {F "int now = 0; while (c[0] > 0) { now = 1 - now;" I SN "a[now * n + i] = a[(1 - now) * n + i]; }}", NEXT_READ,
     .bytes_n = 16},
    {F "double *both[] = {a, b};" T "{ double *to = both[t % 2], *from = both[(t + 1) % 2]; (void)c;" I SN
       "to[i] = from[i]; }}",
     NEXT_READ, .bytes_n = 16},
    {F "for (int t = 1; t < m; t *= 2) {" I SN "a[i] = b[i]; }}", NEXT_WRITE, .bytes_n = 16},
    {F "for (;;) {" I N "c[i] = a[i];" I S "a[i] = b[i]; if (c[0] > 0) break; }}", NEXT_READ, .bytes_n = 16},
    {"typedef struct { int n; double *v; } Grid;" F "Grid now = {n, a}, old = {.v = b, .n = n};" T
     "{ double *to = now.v, *from = old.v; int len = now.n; for (int i = 0; i < len; i++)" SN
     "to[i] = from[i]; Grid g = now; now = old; old = g; }}",
     NEXT_READ, .bytes_n = 16},
};

static const Case calls[] = {
    {COPY(N) F I S "a[i] = 1; copy(n, b, a); }", NEXT_READ, .bytes_n = 12},
    {COPY(SN) F "copy(n, a, b); copy(m, c, c + m); copy(m, c + m, c); }", NEXT_READ, .bytes_m = 16},
    {COPY(N) F I S "a[n + i] = 1; copy(n, a, b); copy(n, c, a + n); }", NEXT_READ, .bytes_n = 28},
    {F I S "a[i] = b[i]; } double sum(int k, double *v) { double s = 0; while (k--)" N "s += *v++; return s; }"
           "double g(int k, double *u, double *v) { f(k, 0, u, v, 0); return sum(k, u); }",
     NEXT_READ, .bytes_n = 12},
    {STRING_H F I J SN
     "a[i * m + j] = b[i * m + j]; } int atoi(char *);"
     "int main(int argc, char **argv) { int h = atoi(argv[1]), w = atoi(argv[2]); double *u = malloc(8 * h * w),"
     "*v = malloc(8 * h * w);" T "{ f(h, w, u, v, 0); double *p = u; u = v; v = p; } free(u); }",
     NEXT_READ, .bytes_nm = 16},
    {"#define SIZE 5000\n static double u[SIZE], v[SIZE];" F I SN
     "a[i] = b[i]; } void g(void) { f(SIZE, 1, u, v, 0); f(SIZE, 1, v, u, 0); }",
     NEXT_READ, .bytes_n = 16},
    {"double *u, *v; static void flip(double **p, double **q) { double *r = *p; *p = *q; *q = r; }"
     "void f(int n) {" T "{" I SN "u[i] = v[i]; flip(&u, &v); }}",
     NEXT_READ, .bytes_n = 16},
    {"void f(int m, double *a) {" J SN
     "a[j] = 1; } void g(int m, double a[][m]) { for (int i = 0; i < 500; i++) f(m, a[i]); }",
     NEXT_WRITE, .bytes_m = 4000},
    {"static void use(int n, int m, double **p) {" I J N "p[i][j] += 1; } void f(int n, int m, double **p) {" I
     "{ double *row = p[i]; (void)p;" J S "row[j] = 1; } use(n, m, p); }",
     NEXT_READ, 64, .bytes_nm = 8},
    {STRING_H "struct Node { int uses; };" F I S "a[i] = 1;" T "{ struct Node *p = malloc(4); p->uses++; }" I N
              "a[i] = 2; }",
     NEXT_WRITE, .bytes_n = 8},
    {"#include <stdio.h>\n" F I S "a[i] = 1; puts(\"\");" I N "a[i] = 2; }", NEXT_WRITE, .bytes_n = 8},
};

static const Case doubts[] = {
    {"void show(double *);" F I S "a[i] = b[i];" N "show(a); }", NEXT_UNKNOWN, 8, .caveat = "cannot be followed"},
    {"void show(void); double g[9999999]; void f(int n) {" I S "g[i] = 1;" N "show(); }", NEXT_UNKNOWN, 4,
     .caveat = "cannot be followed"},
    {"void show(void); static double g[9999999]; void f(int n) {" I SN "g[i] = 1; show(); }", NEXT_WRITE, .bytes_n = 8},
    {"struct Grid { double *v; }; void show(struct Grid *); void f(int n, struct Grid *g) { double *a = g->v;" I S
     "a[i] = 1;" N "show(g); }",
     NEXT_UNKNOWN, 4, .caveat = "cannot be followed"},
    {F I S "a[i] = 1; if (m)" N "f(n, m - 1, a, b, c); }", NEXT_UNKNOWN, 4, .caveat = "cannot be followed"},
    {F "again:" I S "a[i] = 1; if (*b > 0)" N "goto again; }", NEXT_UNKNOWN, 4, .caveat = "cannot be followed"},
    {"void f(int n, double *a, int *at) {" I S "a[i] = 1;" I N "a[at[i]] += 1; }", NEXT_UNKNOWN, 4,
     .caveat = "depends on data"},
    {F "double *p = m ? a : b;" I S "p[i] = 1;" I N "c[i] = b[i]; }", NEXT_UNKNOWN, 12, .caveat = "depends on data"},
    {F I S "a[i] = 1; if (m == 2)" I N "a[i] = 2; }", NEXT_WRITE, 8, .caveat = "may not run"},
    {F I S "a[i] = 1; switch (m) { case 1: break; case 2:" I N "a[i] = 2; } }", NEXT_WRITE, 8, .caveat = "may not run"},
    {F I S "a[i] = 1; if (m == 2)" I "b[i] = 2;" I N "a[i] = 2; }", NEXT_WRITE, 8, .caveat = "not counted"},
    {F "if (m == 2)" I S "a[i] = 1; else" I "a[i] = 2;" I "b[i] = 0;" I N "a[i] = 3; }", NEXT_WRITE, .bytes_n = 16},
};

/* With and without the sizes, since the answer is the same polynomial. */
static void check_cases(const Case *cases, size_t count)
{
    g_autoptr(GHashTable) sizes = sizes_of("n=1000000,m=3000");
    bool are_right = true;
    for (size_t run = 0; run < 2 * count; run++) {
        const Case *one = &cases[run / 2];
        g_auto(Analysed) analysed = analyse_f(one->text, run % 2 ? sizes : NULL);
        const StoreReuse *store = marked_store(&analysed);
        const double expected = one->bytes_n * 1e6 + one->bytes_m * 3000 + one->bytes_nm * 3e9;
        double bytes = 0;
        if (amount_evaluate(store->distance, sizes, &bytes) && ABS(bytes - expected) <= 0.01 * expected + 4 * LINE &&
            store->next.line == marked_line(one->text, "/*N*/") && store->next.kind == one->kind &&
            (one->caveat ? store->caveat && strstr(store->caveat, one->caveat) : !store->caveat))
            continue;
        print_error("%s\n%s sizes: %s = %.0f, not %.0f, to line %u, kind %d; %s\n\n", one->text,
                    run % 2 ? "with" : "without", amount_text(store->distance), bytes, expected, store->next.line,
                    store->next.kind, store->caveat ? store->caveat : "no caveat");
        are_right = false;
    }
    assert_true(are_right);
}

static void follows_sequences_of_loops(void **state)
{
    (void)state;
    check_cases(sequences, G_N_ELEMENTS(sequences));
}

static void follows_time_loops_and_their_buffers(void **state)
{
    (void)state;
    check_cases(time_loops, G_N_ELEMENTS(time_loops));
}

static void follows_callees_and_callers(void **state)
{
    (void)state;
    check_cases(calls, G_N_ELEMENTS(calls));
}

static void errs_towards_nearer_and_says_why(void **state)
{
    (void)state;
    check_cases(doubts, G_N_ELEMENTS(doubts));
}

static void tells_the_traits_of_a_store(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {F I S "a[i] = b[i]; }", "innermost contiguous fills"},
        {F I S "a[n - i] = b[i]; }", "innermost contiguous fills"},
        {F I S "a[i] += b[i]; }", "innermost loaded contiguous fills"},
        {F I S "a[i] = a[i + 9]; }", "innermost loaded contiguous fills"},
        {F I S "a[i] = a[i + n]; }", "innermost contiguous fills"},
        {F I S "a[i] = b[i]; } void g(int n, double *v) { f(n, 0, v, v, 0); }", "innermost loaded contiguous fills"},
        {F I "{" S "a[i] = 1;\n b[i] = a[i]; }}", "innermost back contiguous fills"},
        {F I S "a[2 * i] = 1; }", "innermost"},
        {F I S "a[m * i] = 1; } void g(int n, double *v) { f(n, 1, v, v, 0); }", "innermost"},
        {F I "if (b[i] > 0)" S "a[i] = 1; }", "innermost contiguous"},
        {F I "if (i % 4 < 3)" S "a[i] = 1; }", "innermost contiguous"},
        {F I "if (i > m)" S "a[i] = 1; }", "innermost contiguous fills"},
        {F I "for (int j = 0; j < 3; j++)" S "a[i * m + j] = 1; }", "innermost contiguous"},
        {F I "{" S "a[i] = 0;\n" J "a[i] += b[j]; }}", "contiguous fills"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_auto(Analysed) analysed = analyse_f(cases[c][0], NULL);
        const StoreReuse *store = marked_store(&analysed);
        g_autofree char *traits =
            g_strconcat(store->is_innermost ? "innermost " : "", store->is_line_loaded ? "loaded " : "",
                        store->is_read_back ? "back " : "", store->is_contiguous ? "contiguous " : "",
                        store->fills_lines ? "fills" : "", NULL);
        assert_string_equal(g_strchomp(traits), cases[c][1]);
    }
}

static void lists_the_accesses_that_can_follow(void **state)
{
    (void)state;
    g_auto(Analysed) analysed =
        analyse_f("void show(double *);" F I "a[i] = 0;\n" T "{ b[0] = a[0];\n" I "/*S*/ a[i] = b[i]; }\n"
                  "b[1] = 2;\n a[1] += 1;\n show(a); }",
                  NULL);
    const GArray *followers = marked_store(&analysed)->followers;
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned f = 0; f < followers->len; f++)
        g_string_append_printf(text, "%u%c ", g_array_index(followers, Follower, f).line,
                               "rw?"[g_array_index(followers, Follower, f).kind]);
    assert_string_equal(text->str, "2r 3w 5r 5w 6? ");
}

/* The code is compiled where the store's region starts: in a callee, with other names than the analysed function's. */
static void an_amount_is_text_a_value_and_code(void **state)
{
    (void)state;
    g_auto(Analysed) analysed = analyse_f(COPY(S) F "copy(n * m, a, b); }", NULL);
    const StoreReuse *store = marked_store(&analysed);
    g_autoptr(GHashTable) sizes = sizes_of("n=1000");
    double bytes = 0;
    assert_string_equal(store->function->name, "copy");
    assert_string_equal(amount_text(store->distance), "16*n*m");
    assert_string_equal(amount_text(store->run), "8*n*m");
    assert_false(amount_evaluate(store->distance, sizes, &bytes));
    assert_near(bytes, 16000, 2 * LINE);
    assert_false(amount_is_constant(store->distance));
    g_autofree char *code = g_strdup_printf("double half(int len) { return 0.5 * %s; }", amount_code(store->distance));
    g_autofree char *path = temp_file(NULL, "half.c", code);
    assert_near(((double (*)(int))native_function(native_load(path), "half"))(G_MAXINT), 8.0 * G_MAXINT, LINE);
}

static void sizes_keep_their_macros_and_operations(void **state)
{
    (void)state;
    static const struct {
        const char *text, *distance, *code;
        double bytes;
    } cases[] = {
        {"#define ROWS 3000\n float g[ROWS][ROWS]; void f(void) { for (int i = 0; i < ROWS; i++)"
         "for (int j = 0; j < ROWS; j++)" S "g[i][j] = 0; }",
         "4*ROWS*ROWS", "(ROWS)", 36e6},
        {F "for (int i = 0; i < 100000; i++)" S "a[i] = 0; }", "800056", "800056.0", 8e5},
        {F "int len = 1 << m; for (int i = 0; i < len; i++)" S "a[i] = 0; }", "8*(1 << m)", "len", 8 << 20},
        {F "for (int i = 0; i < (n < m ? n : m); i++)" S "a[i] = 0; }", "8*min(n, m)", "?", 160},
    };
    g_autoptr(GHashTable) sizes = sizes_of("n=1000,m=20");
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_auto(Analysed) analysed = analyse_f(cases[c].text, NULL);
        const Amount *distance = marked_store(&analysed)->distance;
        double bytes = 0;
        assert_string_equal(amount_text(distance), cases[c].distance);
        assert_contains(amount_code(distance), cases[c].code);
        assert_true(amount_evaluate(distance, sizes, &bytes));
        assert_near(bytes, cases[c].bytes, LINE);
    }
}

/* Each of these would take longer than the universe has, or all of the stack, if it were expanded in full. */
static void huge_programs_are_cut_short(void **state)
{
    (void)state;
    static const char *const links[] = {"g%u(n, a); g%u(n, a + 1);", "g%u(n, a); /* %u */",
                                        "for (int t = 1; t < n; t *= 2) g%u(n, a); /* %u */"};
    for (size_t l = 0; l < G_N_ELEMENTS(links); l++) {
        g_autoptr(GString) text = g_string_new("void g0(int n, double *a) { a[0] = 1; }");
        enum { CHAIN = 2000 };
        for (unsigned g = 1; g <= CHAIN; g++) {
            g_autoptr(GString) body = g_string_new(links[l]);
            g_autofree char *callee = g_strdup_printf("%u", g - 1);
            g_string_replace(body, "%u", callee, 0);
            g_string_append_printf(text, "void g%u(int n, double *a) { %s }\n", g, body->str);
        }
        g_string_append_printf(text, F I S "a[i] = 1;" N "g%d(n, a); }", CHAIN);
        g_auto(Analysed) analysed = analyse_f(text->str, NULL);
        const StoreReuse *store = marked_store(&analysed);
        assert_int_equal(store->next.kind, NEXT_UNKNOWN);
        assert_non_null(store->caveat);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_papers_rule_picks_only_r_in_mega_stream),
        cmocka_unit_test(follows_sequences_of_loops),
        cmocka_unit_test(follows_time_loops_and_their_buffers),
        cmocka_unit_test(follows_callees_and_callers),
        cmocka_unit_test(errs_towards_nearer_and_says_why),
        cmocka_unit_test(tells_the_traits_of_a_store),
        cmocka_unit_test(lists_the_accesses_that_can_follow),
        cmocka_unit_test(an_amount_is_text_a_value_and_code),
        cmocka_unit_test(sizes_keep_their_macros_and_operations),
        cmocka_unit_test(huge_programs_are_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
