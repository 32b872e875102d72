#include "support/random_nest.h"

enum { DEEPEST = 4, TEMPORARIES = 8 };

typedef struct {
    GRand *random;
    GString *text;
    ValueType type;
    double wildness; /* the chance of each irregularity: a tame nest is perfect, rectangular and seldom depends */
    unsigned depth, deepest;
    char previous; /* the iterator of the subscript before */
    unsigned temporaries, live_temporaries[TEMPORARIES], live;
} Generator;

static unsigned pick(GRand *random, unsigned choices)
{
    return (unsigned)g_rand_int_range(random, 0, (int)choices);
}

static bool chance(const Generator *generator, double share)
{
    return g_rand_double(generator->random) < share;
}

static bool wild(const Generator *generator)
{
    return chance(generator, generator->wildness);
}

static char iterator(const Generator *generator)
{
    return "ijkl"[pick(generator->random, generator->depth)];
}

static void add_subscript(Generator *generator, bool is_last, bool is_target)
{
    GString *text = generator->text;
    char first = iterator(generator);
    while (is_last && generator->depth > 1 && first == generator->previous && !wild(generator))
        first = iterator(generator);
    generator->previous = (char)(is_last ? '\0' : first);
    const char second = iterator(generator);
    switch (wild(generator) || (!is_target && chance(generator, 0.25)) ? pick(generator->random, 6) : 6) {
    case 0:
        g_string_append_printf(text, "%c + %u", first, 1 + pick(generator->random, 9));
        break;
    case 1:
        g_string_append_printf(text, "%c + %c", first, second);
        break;
    case 2:
        g_string_append_printf(text, "%c - %c + 50", first, second);
        break;
    case 3:
        g_string_append_printf(text, is_last ? "2 * %c" : "50 - %c", first);
        break;
    case 4:
        g_string_append_printf(text, "%u", pick(generator->random, 3));
        break;
    default:
        g_string_append_c(text, first);
    }
}

static void add_element(Generator *generator, bool is_target)
{
    static const char *const targets[] = {"C", "C", "C", "y", "f"};
    static const char *const sources[] = {"A", "A", "B", "B", "x"};
    const char *array = (is_target != wild(generator) ? targets : sources)[pick(generator->random, 5)];
    const bool is_flat = *array == 'f';
    g_string_append_printf(generator->text, "%s[%s", array, is_flat ? "(" : "");
    if (is_flat || g_ascii_isupper(*array)) {
        add_subscript(generator, false, is_target);
        g_string_append(generator->text, is_flat ? ") * w + " : "][");
    }
    add_subscript(generator, true, is_target);
    g_string_append_c(generator->text, ']');
}

static void add_expression(Generator *generator, unsigned size)
{
    const bool is_floating = value_type_is_floating(generator->type);
    GString *text = generator->text;
    if (size > 1) {
        const unsigned left = 1 + pick(generator->random, size - 1);
        g_string_append(text, chance(generator, 0.1) ? "-(" : "(");
        add_expression(generator, left);
        g_string_append_printf(text, " %c ", (is_floating ? "**+-" : "*^+-")[pick(generator->random, 4)]);
        add_expression(generator, size - left);
        g_string_append_c(text, ')');
    } else if (generator->live > 0 && chance(generator, 0.4)) {
        g_string_append_printf(text, "t%u", generator->live_temporaries[pick(generator->random, generator->live)]);
    } else if (chance(generator, 0.1)) {
        g_string_append(text, is_floating ? "0.3" : "3");
    } else if (chance(generator, 0.05)) {
        g_string_append_printf(text, "(%c + n)", iterator(generator));
    } else if (wild(generator) && chance(generator, 0.2)) {
        g_string_append(text, "(x[1] > x[2] ? ");
        add_element(generator, false);
        g_string_append(text, " : 1)");
    } else {
        add_element(generator, false);
    }
}

static void start_line(const Generator *generator)
{
    g_string_append_printf(generator->text, "%*s", 4 * (int)(generator->depth + 1), "");
}

static void add_statement(Generator *generator)
{
    GString *text = generator->text;
    start_line(generator);
    if (wild(generator) && chance(generator, 0.5)) {
        static const char *const relations[] = {"<", ">=", "!=", "% 3 <"};
        const char left = iterator(generator);
        const char *relation = relations[pick(generator->random, G_N_ELEMENTS(relations))];
        const char right = iterator(generator);
        g_string_append_printf(text, "if (%c %s %c) ", left, relation, right == left ? '2' : right);
    }
    if (generator->live > 0 && chance(generator, 0.4))
        g_string_append_printf(text, "t%u", generator->live_temporaries[pick(generator->random, generator->live)]);
    else
        add_element(generator, true);
    g_string_append(text, chance(generator, 0.7) ? " += " : " = ");
    add_expression(generator, 1 + pick(generator->random, 3));
    g_string_append(text, ";\n");
}

static void add_temporary(Generator *generator)
{
    start_line(generator);
    g_string_append_printf(generator->text, "%s t%u = ", value_type_name(generator->type), generator->temporaries);
    add_expression(generator, 1 + pick(generator->random, 2));
    g_string_append(generator->text, ";\n");
    generator->live_temporaries[generator->live++] = generator->temporaries++;
}

static void add_heading(Generator *generator)
{
    const char name = "ijkl"[generator->depth];
    const char size = (char)(generator->depth == DEEPEST - 1 ? '3' : "nm"[pick(generator->random, 2)]);
    const char outer = (char)(generator->depth > 0 ? iterator(generator) : '1');
    GString *text = generator->text;
    start_line(generator);
    g_string_append_printf(text, "for (int %c = ", name);
    switch (wild(generator) ? pick(generator->random, 5) : 5 + pick(generator->random, 4)) {
    case 0:
        g_string_append_printf(text, "0; %c <= %c; %c++", name, outer, name);
        break;
    case 1:
        g_string_append_printf(text, "%c + 1; %c < %c; %c++", outer, name, size, name);
        break;
    case 2:
        g_string_append_printf(text, "%c - 1; %c >= 0; %c--", size, name, name);
        break;
    case 3:
        g_string_append_printf(text, "1; %c < %c; %c += 3", name, size, name);
        break;
    case 4:
        g_string_append_printf(text, "%c; %c < %c && %c < %c + 5; %c++", outer, name, size, name, outer, name);
        break;
    case 5:
        g_string_append_printf(text, "1; %c < %c - 1; %c++", name, size, name);
        break;
    default:
        g_string_append_printf(text, "0; %c < %c; %c++", name, size, name);
    }
    g_string_append(text, ") {\n");
}

static void add_loop(Generator *generator)
{
    add_heading(generator);
    generator->depth++;
    const unsigned live = generator->live;
    if (generator->temporaries < TEMPORARIES && chance(generator, 0.15))
        add_temporary(generator);
    if (generator->depth < generator->deepest) {
        if (wild(generator))
            add_statement(generator);
        add_loop(generator);
        if (wild(generator) && chance(generator, 0.4))
            add_loop(generator);
    } else {
        add_statement(generator);
    }
    if (generator->live > live) {
        start_line(generator);
        add_element(generator, true);
        g_string_append_printf(generator->text, " += t%u;\n", generator->live_temporaries[live]);
    } else if (generator->depth < generator->deepest ? wild(generator) : chance(generator, 0.3)) {
        add_statement(generator);
    }
    generator->live = live;
    generator->depth--;
    start_line(generator);
    g_string_append(generator->text, "}\n");
}

char *random_nest(GRand *random, const char *name, ValueType *type)
{
    static const ValueType types[] = {VALUE_F64, VALUE_F64, VALUE_F64, VALUE_F32, VALUE_U32, VALUE_I16};
    static const unsigned depths[] = {1, 2, 2, 3, 3, 3, 3, DEEPEST};
    static const double wildness[] = {0, 0, 0.1, 0.35};
    Generator generator = {.random = random, .text = g_string_new(NULL)};
    generator.type = *type = types[pick(random, G_N_ELEMENTS(types))];
    generator.deepest = depths[pick(random, G_N_ELEMENTS(depths))];
    generator.wildness = wildness[pick(random, G_N_ELEMENTS(wildness))];
    g_string_append_printf(generator.text, "void %s(" RANDOM_NEST_PARAMETERS ")\n{\n", name);
    g_string_replace(generator.text, "T", value_type_name(*type), 0);
    add_loop(&generator);
    g_string_append(generator.text, "}\n");
    return g_string_free(generator.text, false);
}

Transform random_transform(GRand *random, const Band *band, bool with_vectors)
{
    Transform transform = transform_identity();
    for (unsigned position = 0; position < band->loops; position++) {
        const unsigned other = pick(random, position + 1);
        transform.order[position] = transform.order[other];
        transform.order[other] = position;
    }
    const unsigned position = pick(random, band->loops);
    transform.outside = pick(random, 2) ? 0 : pick(random, position + 1);
    if (with_vectors) {
        transform.vector_loop = transform.order[position];
        transform.vectors = 1 + pick(random, 3);
        transform.lanes = 2U << pick(random, 3);
        transform.pack = pick(random, 4) > 0;
        transform.prefetch = pick(random, 4) == 0;
    }
    if (pick(random, 4) > 0 && (!with_vectors || position > transform.outside)) {
        transform.jam = 2 + pick(random, 3);
        transform.jam_loop = transform.order[position - with_vectors];
    }
    for (unsigned inner = transform.outside; inner < band->loops; inner++)
        if (pick(random, 2))
            transform.tiles[transform.order[inner]] = 1 + pick(random, 20) + (inner == position ? transform.lanes : 0);
    return transform;
}
