#include "support/support.h"
#include "trace/debug/naming.h"
#include "trace/labels.h"

#include <string.h>

/* The @ in a text marks the place of the call. A name that ends in ^ is handed on to the caller. */
static void check(const char *marked, bool is_fortran, unsigned turn, const char *expected)
{
    g_autoptr(GString) text = g_string_new(marked);
    const char *mark = strchr(marked, '@'), *line_start = marked;
    unsigned line = 1;
    for (const char *c = marked; c < mark; c++) {
        line += *c == '\n';
        line_start = *c == '\n' ? c + 1 : line_start;
    }
    naming_prepare(g_string_erase(text, mark - marked, 1)->str, is_fortran);
    const Receiver receiver = naming_find(text->str, is_fortran, line, (unsigned)(mark - line_start) + 1, turn);
    g_free(receiver.argument);
    g_autofree char *name = receiver.name, *found = g_strconcat(name ? name : "", receiver.is_passed ? "^" : "", NULL);
    assert_string_equal(found, expected);
}

static void c_statements_name_their_blocks(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"double *a = malloc(n), *b = @malloc(n);", "b"},
        {"x = 1; /* y = */ double *a =\n  (double *)@malloc(n), *b = malloc(n);", "a"},
        {"double (*m)[n] = @malloc(sizeof(double[n][n]));", "m"},
        {"double (*restrict m)[n][2] = @malloc(bytes);", "m"},
        {"for (int i = 0; i < n; i++) grid->rows[i + 1] = @calloc(n, 8);", "grid->rows[]"},
        {"for (int i = 0; i < n; i++)\n rows[i] = @new int[n];", "rows[]"},
        {"if (n == 3 && !(p = @malloc(n))) fail();", "p"},
        {"if (k <= 2) q = @realloc(q, n);", "q"},
        {"int e = @posix_memalign((void **)&data, 64, n);", "data"},
        {"struct pair p = {.first = malloc(1), .second = @malloc(2)};", "second"},
        {"return @malloc(n);", "^"},
        {"if (@posix_memalign((void **)&rows[k], 64, n)) return 1;", "rows[]"},
        {"if (!(p = @malloc(n))) return NULL;", "p"},
        {"void *p = @malloc(n);\n if (!p) abort();\n return p;\n}", "p^"},
        {"m->data = @malloc(n);\n return m;\n}", "m->data^"},
        {"int *p = @malloc(n);\n return p[0];\n}", "p"},
        {"*out = @malloc(n);", "out^"},
        {"@make(&table, n);", "table"},
        {"@consume(malloc(n));", ""},
        {"std::vector<double> a(n), b(n@);", "b"},
        {"std::vector<std::pair<int, int>> @a(n), b(n);", "a"},
        {"std::vector<std::vector<int>> g(n, std::vector<int>(m@));", "g"},
        {"std::vector<int> v{1, 2, 3@};", "v"},
        {"std::vector<int> copy = @other;", "copy"},
        {"std::vector<double> a(std::size_t(n) * p.size()@);", "a"},
        {"for (int i = 0; i < n; i++) nodes[i].edges.push_back(j@);", "nodes[].edges"},
        {"index[key@] = 3;", "index"},
        {"counts[word@]++;", "counts"},
        {"++counts[word@];", "counts"},
        {"for (auto &w : words) totals[w.size()@] += 2;", "totals"},
        {"this->cells = @new float[n];", "cells"},
        {"Grid(int n) : side(n), cells(n * n@) {}", "cells"},
        {"explicit Grid(int n) : @cells(n * n), side(n) {}", "cells"},
        {"double @work[n][n];", "work"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check(cases[i][0], false, 0, cases[i][1]);
}

static void fortran_statements_name_theirs_in_turn(G_GNUC_UNUSED void **state)
{
    const char *two = "x = 1\nALLOCATE (U(0:n, m), & ! w(3)\n  @mesh%V(f(2)), stat=e)\n";
    check(two, true, 0, "u");
    check(two, true, 1, "mesh%v");
    check(two, true, 2, "u");
    check("@real(8) :: work(n, n)\n", true, 0, "work");
    check("@a = [(i, i = 1, n)]\n", true, 0, "a");
}

static void long_functions_are_shortened(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"sum<int>", "sum<int>"},
        {"Tree<int, std::pair<int const, std::vector<char> > >::erase<long>", "Tree<>::erase<>"},
        {"std::operator< <int, std::basic_string<char, std::char_traits<char> > >", "std::operator< <>"},
        {"a_module_with_a_long_name::a_class_with_a_long_name::run", "...a_long_name::a_class_with_a_long_name::run"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = label_shorten(cases[i][0]);
        assert_in_range(strlen(shown), 1, 48);
        assert_true(g_str_has_suffix(shown, cases[i][1] + strspn(cases[i][1], ".")));
        assert_int_equal(*shown, *cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_statements_name_their_blocks),
        cmocka_unit_test(fortran_statements_name_theirs_in_turn),
        cmocka_unit_test(long_functions_are_shortened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
