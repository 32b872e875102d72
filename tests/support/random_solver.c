#include "support/random_solver.h"

#include "support/random_nest.h"

#include <string.h>

/* `{{a~b}}` is a or b, and they nest. T is the type, and # an offset from -2 to 2. */
static const struct {
    bool is_floating;
    const char *body;
} FAMILIES[] = {
    {true, "for (int t = 0; t < m; t++) {\n"
           "for (int i = 2; i < n; i++) for (int j = 2; j < {{n~n + 3~m}}; j++)\n"
           "{{B~B~A}}[i][j] = 0.25 * (A[i#][j#] + A[i#][j] + A[i][j#]{{~ - B[i][j]}});\n"
           "{{~for (int j = 2; j < n; j++) B[2][j] = x[t];\n~for (int i = 2; i < n; i++) y[i] += B[i][3];\n}}"
           "for (int i = {{2~3}}; i < n; i++) for (int j = 2; j < n; j++) {\n"
           "T d = B[i#][j#] - B[i][j];\n{{A~A~C}}[i][j] {{=~+=}} 0.3 * d * {{d~B[i][j#]}};\n}\n}\n"},
    {true, "for (int t = 0; t < m; t++) for (int i = 2; i < n; i++) for (int j = 2; j < {{n~m + 9}}; j++)\n"
           "C[i][j] = (C[i - 1][j#] + C[i][j - {{1~2}}] + C[i#][j#]{{~ + A[i][j]}}) / 3;\n"},
    {false, "for (int t = 0; t < m; t++) {\nfor (int i = 2; i < 2 * n; i++) y[i] = x[i#] - x[i#];\n"
            "for (int i = 2; i < 2 * n; i++) x[i] {{=~-=}} y[i#];\n}\n"},
    {true, "for (int k = 0; k < n; k++) {\n{{~C[k][k] = sqrt(fabs(C[k][k])) + 1;\n}}"
           "for (int i = k + 1; i < n; i++) C[i][k] /= C[k][k];\n"
           "for (int i = k + 1; i < n; i++) for (int j = k + 1; j {{< n~<= i~< m}}; j++)\n"
           "C[i][j] -= C[i][k] * {{C[k][j]~C[j][k]~B[k][j]}};\n}\n"},
    {true, "for (int i = 0; i < n; i++) {\nfor (int j = 0; j < i; j++) {\n"
           "{{T s = C[i][j];\nfor (int k = 0; k < j; k++) s -= C[i][k] * {{C[k][j]~C[j][k]}};\nC[i][j] = s / C[j][j];\n"
           "~for (int k = 0; k < j; k++) C[i][j] -= C[i][k] * {{C[k][j]~C[j][k]}};\nC[i][j] /= C[j][j];\n}}}\n"
           "for (int j = i; j < {{n~i + 1}}; j++) for (int k = 0; k < i; k++) C[i][j] -= C[i][k] * C[k][j];\n}\n"},
    {false,
     "{{for (int i = 0; i < n; i++) {\nfor (int k = 0; k < i; k++)~for (int i = n - 1; i >= 0; i--) {\n"
     "for (int k = n - 1; k > i; k--)}} {{y[i] -= {{A[i][k]~A[k][i]}} * y[k];\ny[i] *= x[i];"
     "~for (int j = 0; j < m; j++) C[i][j] -= A[i][k] * C[k][j];\nfor (int j = 0; j < m; j++) C[i][j] *= x[i];}}\n}\n"},
    {false,
     "for (int i = 0; i < n; i++) for (int j = {{0; j <= i~i; j < m~i + 2; j < n~i; j < i + 9~0; j < 2 * i}}; j++)\n"
     "for (int k = 0; k < m; k++)\n{{C[i][j]~f[(i) * w + j]}} += {{A[i][k]~A[k][i]}} * {{A[j][k]~B[k][j]}}"
     "{{~ + B[i][j]~ + x[j] * x[i]}};\n"},
    {false, "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) {\n"
            "for (int k = {{0; k < i~i + 1; k < n~i; k < i + 4~0; k < n - i}}; k++)\n"
            "C[i][j] += {{A[i][k]~A[k][i]}} * {{B[k][j]~C[k][j]~B[j][k]}};\n{{~C[i][j] *= x[0];\n}}}\n"},
    {false, "for (int i = 2; i < n; i++) for (int j = 0; j < m; j++) {{y[i] +=~C[i][j] =}} A[i][j] * x[j];\n"
            "{{~for (int i = 2; i < n; i++) y[i] *= y[i];\n}}"
            "for (int i = 2; i < n; i++) for (int j = 0; j < m; j++)\n"
            "{{f[j]~f[i]~B[i][j]}} += {{A[i][j]~A[j][i]~C[i#][j]}} * y[i#];\n"},
    {false, "for (int i = 0; i < n; i++) for (int j = 0; j < {{m~i}}; j++) {\nT s = x[j];\n"
            "for (int k = 0; k < {{m~3~i}}; k++) s += A[i][k] * B[k][j];\n{{~s *= s;\n~y[i] += s;\n}}"
            "{{~if (j > 2) }}{{C[i][j]~C[i][j]~C[j][i]~f[j]~f[(i) * w + j]~B[i][j]}} {{=~=~+=}} {{s~s * s + 1}};\n}\n"},
    {false, "for (int k = 0; k < m; k++) for (int i = 0; i < n; i++) for (int j = 0; j < {{n~m}}; j++)\n"
            "{{if (C[i][k] + C[k][j] < C[i][j]) C[i][j] = C[i][k] + C[k][j];"
            "~C[i][j] = C[i][j] > C[i][k] - A[k][j] ? C[i][j] : C[i][k] - A[k][j];"
            "~{\nT d = A[i][k] * B[k][j];\nif (d > C[i][j]) C[i][j] = d;\n}"
            "~y[i] = (A[i][j] > x[k] ? A[i][j] : 1) + y[i];}}\n"},
};

/* Copies up to the `~` or `}}` that ends this choice, or with a NULL `out` skips it. Returns where that is. */
static const char *expand(GRand *random, const char *text, GString *out)
{
    while (*text && *text != '~' && !g_str_has_prefix(text, "}}")) {
        if (g_str_has_prefix(text, "{{")) {
            g_autoptr(GPtrArray) choices = g_ptr_array_new();
            for (text++; *text != '}'; text = expand(random, text + 1, NULL))
                g_ptr_array_add(choices, GSIZE_TO_POINTER((gsize)(text + 1)));
            if (out)
                expand(random, choices->pdata[g_rand_int_range(random, 0, (int)choices->len)], out);
            text++;
        } else if (out && *text == '#') {
            static const char *const offsets[] = {"", "", " + 1", " - 1", " + 1", " - 1", " + 2", " - 2"};
            g_string_append(out, offsets[g_rand_int_range(random, 0, G_N_ELEMENTS(offsets))]);
        } else if (out) {
            g_string_append_c(out, *text);
        }
        text++;
    }
    return text;
}

char *random_solver(GRand *random, const char *name, ValueType *type)
{
    static const ValueType types[] = {VALUE_F64, VALUE_F32, VALUE_F64, VALUE_U32, VALUE_I32};
    const int family = g_rand_int_range(random, 0, G_N_ELEMENTS(FAMILIES));
    *type = types[g_rand_int_range(random, 0, FAMILIES[family].is_floating ? 3 : G_N_ELEMENTS(types))];
    GString *text = g_string_new("#include <math.h>\n");
    g_string_append_printf(text, "void %s(" RANDOM_NEST_PARAMETERS ")\n{\n", name);
    expand(random, FAMILIES[family].body, text);
    g_string_append(text, "}\n");
    g_string_replace(text, "T", value_type_name(*type), 0);
    return g_string_free(text, false);
}

static void substitute(GString *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL, 0, NULL);
    g_autofree char *changed = g_regex_replace(regex, text->str, -1, 0, replacement, 0, NULL);
    g_string_assign(text, changed);
}

static bool sometimes(GRand *random)
{
    return g_rand_double(random) < 0.3;
}

/* Forms of statements. In the heading, @ stands for the function's name. */
static void reword(GRand *random, GString *text, GString *heading, const char *type)
{
    if (sometimes(random)) {
        g_string_append_printf(heading, "static inline %s @_most(%s a, %s b) { return a > b ? a : b; }\n", type, type,
                               type);
        substitute(text, "\\b(B\\[[^]]+\\]\\[[^]]+\\])(?=[;)]| [-+*] )", "@_most(\\1, 1)");
    }
    if (sometimes(random)) {
        g_string_append(heading, "#define @_MIN(a, b) ((a) < (b) ? (a) : (b))\n");
        substitute(text, "; ([jk]) < m;", "; \\1 < @_MIN(m, n + 9);");
    }
    if (sometimes(random) && !strstr(type, "int") && !strstr(type, "short")) {
        g_string_append(heading, "double fmin(double, double);\n");
        substitute(text, "\\b(x\\[[^]]+\\])(?=[;)])", "fmin(\\1, 0.5)");
    }
    if (sometimes(random)) {
        g_autofree char *row = g_strdup_printf("\\1{ %s *row = f + (\\2) * w; row[\\3 }", type);
        substitute(text, "(\n +)f\\[\\(([^)]+)\\) \\* w \\+ ([^;]+;)", row);
    }
    if (sometimes(random))
        substitute(text, "(\n +)if \\(([^)]+)\\) ([^;{]+;\n +\\})", "\\1if (!(\\2)) continue; \\3");
    if (sometimes(random))
        substitute(text, "(\n +)(y\\[[^;]+;)", "\\1if (x[0] > x[i]) { \\2 y[0] += 1; }");
    if (sometimes(random))
        substitute(text, "\n( +for \\(\\w+ j )", "\n#pragma omp simd\n\\1");
    if (sometimes(random))
        substitute(text, "\\}\n$", "    while (n-- > 0) y[n] += 1;\n}\n");
}

/* What comes before the function. In it, and in the function, @ stands for the function's name. */
static char *respell(GRand *random, GString *text, const char *type)
{
    GString *heading = g_string_new("#include <stddef.h>\n");
    reword(random, text, heading, type);
    if (sometimes(random) && !strstr(text->str, "--") && !strstr(text->str, " - "))
        substitute(text, "(?<!unsigned )\\bint ([nmwijklt])\\b",
                   g_rand_boolean(random) ? "size_t \\1" : "unsigned \\1");
    if (sometimes(random)) {
        g_string_append_printf(heading, g_rand_boolean(random) ? "typedef %s @_t;\n" : "#define @_t %s\n", type);
        g_autofree char *declaration = g_strdup_printf("\\b%s (?=[*ABCds]|t\\d)", type);
        substitute(text, declaration, "@_t ");
    }
    if (sometimes(random)) {
        g_string_append(heading, "#define @_N n\n#define @_AT(a, i, j) a[i][j]\n");
        substitute(text, "< n\\b", "< @_N");
        substitute(text, "\\bA\\[([^]]+)\\]\\[([^]]+)\\]", "@_AT(A, \\1, \\2)");
    }
    if (sometimes(random)) {
        g_string_append_printf(heading, "%s @_global[%d][%d];\n", type, RANDOM_NEST_WIDTH, RANDOM_NEST_WIDTH);
        substitute(text, "\\bC\\[(?!\\])", "@_global[");
    }
    if (sometimes(random))
        substitute(text, "\\b([fx])\\[([^]]+)\\]", "(*(\\1 + \\2))");
    g_autofree char *fixed = g_strdup_printf("B[%d][%d]", RANDOM_NEST_WIDTH, RANDOM_NEST_WIDTH);
    if (sometimes(random))
        g_string_replace(text, "B[][w]", fixed, 1);
    if (sometimes(random))
        substitute(text, "\\)\n\\{\n(.*)\\}\n$", ")\n{\n#pragma scop\n\\1#pragma endscop\n}\n");
    return g_string_free(heading, false);
}

char *random_dialect(GRand *random, char *text, const char *name, ValueType type)
{
    GString *file = g_string_new(text);
    g_free(text);
    g_autofree char *heading = respell(random, file, value_type_name(type));
    g_autofree char *definition = g_strdup_printf("void %s(", name);
    g_string_replace(file, definition, "static void @_kernel(", 1);
    g_string_prepend(file, heading);
    g_autoptr(GString) caller = g_string_new("void @(" RANDOM_NEST_PARAMETERS ")\n{\n");
    g_string_replace(caller, "T", value_type_name(type), 0);
    g_string_append_printf(file, "%s    @_kernel(n, m, w, A, B, C, x, y, f);\n}\n", caller->str);
    g_string_replace(file, "@", name, 0);
    return g_string_free(file, false);
}
