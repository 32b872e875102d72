/* Static distances against those that the simulator measures while the compiled code runs, on random nests: alone, in
 * sequences of calls, and in time loops that swap their arrays. The front end has no part in the measurement. */
#include "cache/reuse.h"
#include "model/reuse.h"
#include "nest/read/read.h"
#include "support/native.h"
#include "support/random_nest.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRAMS = 80, LINE = 64, LEAST_SIZE = 30, DEEPEST = 4 };
enum { ARRAY_BYTES = RANDOM_NEST_WIDTH * RANDOM_NEST_WIDTH * sizeof(double) + LINE };

/* A distance agrees if it is within this share of the measured one, plus some lines for the luck of alignment. */
static const double tolerance = 0.05;
static const double slack_bytes = 2 * LINE;

/* One run of a store, and what follows it until its element is touched again. */
typedef struct {
    unsigned line, depth;
    long iteration[DEEPEST];
    const void *element; /* NULL until the store has run */
    bool is_same_iteration;
    ReuseStack *stack;
    guint64 lines;
    Follower next;
    jmp_buf done;
} Watch;

static Watch watch;
static const guint64 marker = G_MAXUINT64 - 1;

static void on_access(const void *element, unsigned line, int kind, const long *iteration, unsigned depth, int step)
{
    if (!watch.element) {
        if (line != watch.line || kind != NEXT_WRITE || step != 1 ||
            memcmp(iteration, watch.iteration, depth * sizeof *iteration) != 0)
            return;
        watch.element = element;
        watch.is_same_iteration = true;
        reuse_stack_use(watch.stack, marker);
    } else if (!element) {
        watch.is_same_iteration &= depth > watch.depth;
    } else if (element != watch.element || (kind == NEXT_READ && watch.is_same_iteration && depth == watch.depth)) {
        reuse_stack_use(watch.stack, (uintptr_t)element / LINE);
    } else {
        watch.lines = reuse_stack_use(watch.stack, marker);
        watch.next = (Follower){line, (NextAccess)kind};
        longjmp(watch.done, 1);
    }
}

typedef void Hook(const void *, unsigned, int, const long *, unsigned, int);
typedef void Driver(Hook *hook, int n, int m, int w, void *const *arrays);

static void replace(char **text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *old = *text;
    *text = g_regex_replace(regex, old, -1, 0, replacement, 0, NULL);
}

/* Makes every access, and the end of every iteration, a call of the hook. Reads fall with the address, so that the
 * generator's x[1] > x[2] holds. */
static const char preamble[] = "static void (*hook)(const void *, unsigned, int, const long *, unsigned, int);\n"
                               "static long at[4]; static unsigned depth; static int step;\n"
                               "#define READ(e) (hook(&(e), __LINE__, 0, at, depth, step), -(long)&(e))\n"
                               "#define WRITE(e) hook(&(e), __LINE__, 1, at, depth, step)\n"
                               "#define END() hook(0, 0, 0, at, depth, step)\n";

static char *instrument(const char *program)
{
#define ELEMENT "[ABCxyf](?:\\[[^]]*\\])+"
    char *text = g_strdup(program);
    replace(&text, "(" ELEMENT ") = (.*);$", "{ (void)(\\2); WRITE(@\\1); }");
    replace(&text, "(" ELEMENT ") \\+= (.*);$", "{ (void)(\\2); (void)\\1; WRITE(@\\1); }");
    replace(&text, "(?<![@\\w])(" ELEMENT ")(?<!\\[w\\])(?!\\[)", "READ(\\1)");
    replace(&text, "@", "");
    replace(&text, "for \\((int [ijkl] .*)\\) \\{$", "at[depth++] = 0; for (\\1, at[depth - 1]++, END()) {");
    replace(&text, "^( +)\\}$", "\\1} depth--;");
    return text;
}

/* Up to three nests that share arrays under other names. `main_N` is analysed, and `drive_N` calls it twice. */
static char *random_program(GRand *random, unsigned number)
{
    static const char *const arguments[] = {"n, m, w, A, B, C, x, y, f", "m, n, w, C, A, B, y, x, f",
                                            "n, m, w, B, C, A, y, f, x"};
    g_autoptr(GString) calls = g_string_new(NULL);
    GString *text = g_string_new(NULL);
    ValueType type = VALUE_F64;
    for (int nest = 0, nests = g_rand_int_range(random, 1, 4); nest < nests;) {
        g_autofree char *name = g_strdup_printf("nest_%u_%d", number, nest);
        ValueType its_type = type;
        g_autofree char *function = random_nest(random, name, nest == 0 ? &type : &its_type);
        if (nest > 0 && its_type != type)
            continue;
        g_string_append(text, function);
        g_string_append_printf(calls, "%s(%s); ", name, arguments[nest++]);
    }
    const int kind = g_rand_int_range(random, 0, 3);
    g_string_append_printf(text,
                           "void main_%u(int n, int m, int w, T A[][w], T B[][w], T C[][w], T *x, T *y, T *f)\n"
                           "{ %s { %s %s step++; } }\n",
                           number, kind > 0 ? "for (int t = 0; t < 8; t++)" : "", calls->str,
                           kind == 2 ? "void *p = A; A = C; C = p; p = x; x = y; y = p;" : "");
    g_string_replace(text, "T", value_type_name(type), 0);
    return g_string_free(text, false);
}

static void *compile(const GPtrArray *programs)
{
    g_autoptr(GString) text = g_string_new(preamble);
    for (unsigned p = 0; p < programs->len; p++) {
        g_autofree char *code = instrument(programs->pdata[p]);
        g_string_append_printf(
            text,
            "#line 1\n%svoid drive_%u(void *h, int n, int m, int w, void **a) { hook = h; depth = 0; "
            "for (step = 0; step < 3;) main_%u(n, m, w, a[0], a[1], a[2], a[3], a[4], a[5]); }\n",
            code, p, p);
    }
    g_autofree char *path = temp_file(NULL, "programs.c", text->str);
    return native_load(path);
}

typedef struct {
    long n, m, w;
} Sizes;

static GHashTable *table_of(Sizes *sizes)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(table, g_strdup("n"), &sizes->n);
    g_hash_table_insert(table, g_strdup("m"), &sizes->m);
    g_hash_table_insert(table, g_strdup("w"), &sizes->w);
    return table;
}

typedef struct {
    Driver *driver;
    void *arrays[RANDOM_NEST_ARRAYS];
    const char *text;
} Subject;

typedef struct {
    const char *name;
    unsigned stores, measured, agreeing, same_next, within_double;
    GArray *errors; /* double: relative, of the distances beyond 4 KiB */
} Tally;

/* The i % 3 of a condition can be left in it as an unknown, which counts as 1. */
static double value_at(const Amount *amount, GHashTable *sizes)
{
    double value = 0;
    amount_evaluate(amount, sizes, &value);
    return value;
}

static void compare(const Subject *subject, const StoreReuse *store, Sizes sizes, Tally *tally)
{
    g_autoptr(GHashTable) table = table_of(&sizes);
    g_autoptr(ReuseStack) stack = reuse_stack_new();
    watch = (Watch){store->statement->line, store->statement->depth, .stack = stack};
    for (unsigned d = 0; d < watch.depth; d++)
        watch.iteration[d] = lrint(value_at(store->iteration[d], table));
    if (!setjmp(watch.done))
        subject->driver(on_access, (int)sizes.n, (int)sizes.m, (int)sizes.w, subject->arrays);
    tally->stores++;
    /* A condition such as i % 3 < j may leave out the very iteration. */
    if (!watch.element)
        return;
    assert_int_not_equal(watch.next.line, 0);
    const double measured = (double)(watch.lines * LINE);
    const double distance = value_at(store->distance, table);
    const bool agrees = fabs(distance - measured) <= tolerance * measured + slack_bytes;
    const double error = fabs(distance / measured - 1);
    tally->measured++;
    tally->agreeing += agrees;
    tally->within_double += distance <= 2 * measured + 2 * slack_bytes;
    tally->same_next += store->next.line == watch.next.line && store->next.kind == watch.next.kind;
    if (measured > 4096)
        g_array_append_val(tally->errors, error);
    if (!agrees && g_getenv("REUSE_SHOW"))
        print_message("%s\n%s, n=%ld m=%ld, line %u at %ld %ld %ld: %s = %.0f to line %u; measured %.0f to line %u\n\n",
                      g_strcmp0(g_getenv("REUSE_SHOW"), "code") ? "" : subject->text, tally->name, sizes.n, sizes.m,
                      watch.line, watch.iteration[0], watch.iteration[1], watch.iteration[2],
                      amount_text(store->distance), distance, store->next.line, measured, watch.next.line);
}

static int by_value(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

static void conclude(Tally *tally, double agreeing, double median_error)
{
    g_array_sort(tally->errors, by_value);
    const double median = g_array_index(tally->errors, double, tally->errors->len / 2);
    print_message("%s: of %u stores %u were measured; %u agree, %u have the same next access, %u are at most twice as "
                  "far; the %u beyond 4 KiB are off by %.2f%% in the median and %.2f%% at the 95th percentile\n",
                  tally->name, tally->stores, tally->measured, tally->agreeing, tally->same_next, tally->within_double,
                  tally->errors->len, 100 * median,
                  100 * g_array_index(tally->errors, double, tally->errors->len * 95 / 100));
    assert_true(tally->measured >= 0.95 * tally->stores && tally->errors->len >= tally->measured / 4);
    assert_true(tally->agreeing >= agreeing * tally->measured);
    assert_true(tally->same_next >= agreeing * tally->measured);
    assert_true(tally->within_double >= 0.99 * tally->measured);
    assert_true(median <= median_error);
    g_array_unref(tally->errors);
}

static void check_program(const Subject *subject, const char *name, GRand *random, Tally tallies[2])
{
    g_autofree char *text = g_strconcat("static int step; ", subject->text, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Function) function = function_read(&(ReadRequest){"program.c", text, .function = name}, &error);
    assert_no_error(error);
    Sizes sizes = {g_rand_int_range(random, LEAST_SIZE, RANDOM_NEST_SIZE + 1),
                   g_rand_int_range(random, LEAST_SIZE, RANDOM_NEST_SIZE + 1), RANDOM_NEST_WIDTH};
    const Sizes others = {sizes.n * 3 / 4, sizes.m * 3 / 4, RANDOM_NEST_WIDTH - 4};
    g_autoptr(GHashTable) table = table_of(&sizes);
    g_autoptr(ReuseAnalysis) analysis = reuse_analyse(function, table, LINE);
    for (unsigned s = 0; s < analysis->stores->len; s++) {
        compare(subject, analysis->stores->pdata[s], sizes, &tallies[0]);
        compare(subject, analysis->stores->pdata[s], others, &tallies[1]);
    }
}

/* REUSE_SEED and REUSE_PROGRAMS try others, and REUSE_SHOW lists the stores that disagree. */
static void distances_agree_with_the_simulator(void **state)
{
    (void)state;
    const char *seed = g_getenv("REUSE_SEED");
    const char *count = g_getenv("REUSE_PROGRAMS");
    g_autoptr(GRand) random = g_rand_new_with_seed(seed ? (guint32)strtoul(seed, NULL, 10) : 1);
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    while (programs->len < (count ? strtoul(count, NULL, 10) : PROGRAMS))
        g_ptr_array_add(programs, random_program(random, programs->len));
    void *library = compile(programs);
    char *memory = g_aligned_alloc(RANDOM_NEST_ARRAYS, ARRAY_BYTES + LINE, LINE);
    Tally tallies[] = {{"at the given sizes", .errors = g_array_new(false, false, sizeof(double))},
                       {"at other sizes", .errors = g_array_new(false, false, sizeof(double))}};
    for (unsigned p = 0; p < programs->len; p++) {
        g_autofree char *name = g_strdup_printf("main_%u", p);
        g_autofree char *driver = g_strdup_printf("drive_%u", p);
        Subject subject = {(Driver *)native_function(library, driver), .text = programs->pdata[p]};
        for (size_t a = 0; a < RANDOM_NEST_ARRAYS; a++)
            subject.arrays[a] =
                memory + a * (ARRAY_BYTES + LINE) + sizeof(double) * (size_t)g_rand_int_range(random, 0, 8);
        check_program(&subject, name, random, tallies);
    }
    g_aligned_free(memory);
    conclude(&tallies[0], 0.98, 0.01);
    conclude(&tallies[1], 0.85, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(distances_agree_with_the_simulator)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
