#include "study/preload/figures.h"

#include "plot/histograms.h"
#include "plot/stack_chart.h"
#include "study/speedups.h"

#include <math.h>

static const struct {
    const char *name, *title, *description, *axis_title;
} FIGURES[MODEL_FIGURE_COUNT] = {
    {"distribution", "Where the cycles go", "The original schedule of each workload, with the shortest queue.",
     "share of the cycles"},
    {"queues", "The same code with a longer pending-load queue",
     "The original schedule, and its speedup over the shortest queue. A queue of 0 is a blocking cache.",
     "cycles, as a share of those with the shortest queue"},
    {"distances", "Load-use distances",
     "Percent of the loads at each distance: as scheduled (static), and with the caches' stalls (dynamic).", NULL},
    {"preloaded", "Original against preloaded",
     "Each schedule with its speedup over the group's first row, its growth in code, and its spills.",
     "cycles, as a share of the original's with the shortest queue"},
};

const char *model_figure_name(ModelFigure figure)
{
    return FIGURES[figure].name;
}

const char *model_figure_description(ModelFigure figure)
{
    return FIGURES[figure].description;
}

typedef struct {
    const ModelTables *tables;
    GPtrArray *workloads, *variants, *queues;
    double shortest, chosen; /* queues */
    GArray *stacks;
    GPtrArray *texts;
} Drawing;

static G_GNUC_PRINTF(2, 3) const char *text_of(const Drawing *drawing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(drawing->texts, text);
    return text;
}

/* Relative to the workload's original with the shortest queue, and with the speedup over that as its figures. */
static Stack *add_stack(const Drawing *drawing, const char *name, const char *workload, const char *variant,
                        double queue)
{
    const double whole = model_cycles(drawing->tables, workload, ORIGINAL_SCHEDULE, drawing->shortest, "cycles");
    const double cycles = model_cycles(drawing->tables, workload, variant, queue, "cycles");
    Stack stack = {.name = name, .figures = text_of(drawing, "%.3f×", whole / cycles)};
    for (size_t p = 0; p < PART_COUNT; p++)
        stack.percents[p] = 100 * model_cycles(drawing->tables, workload, variant, queue, PART_NAMES[p]) / whole;
    g_array_append_val(drawing->stacks, stack);
    return &g_array_index(drawing->stacks, Stack, drawing->stacks->len - 1);
}

static void add_distribution(const Drawing *drawing, const char *workload)
{
    Stack *stack = add_stack(drawing, workload, workload, ORIGINAL_SCHEDULE, drawing->shortest);
    const double cycles = model_cycles(drawing->tables, workload, ORIGINAL_SCHEDULE, drawing->shortest, "cycles");
    stack->figures = text_of(drawing, "%.1f%% dcache", stack->percents[1]);
    stack->remark = text_of(drawing, "of %s M cycles", phrase_number(cycles / 1e6).text);
}

static void add_queues(const Drawing *drawing, const char *workload)
{
    for (guint q = 0; q < drawing->queues->len; q++) {
        const char *queue = drawing->queues->pdata[q];
        add_stack(drawing, text_of(drawing, "queue %s", queue), workload, ORIGINAL_SCHEDULE,
                  g_ascii_strtod(queue, NULL));
    }
}

static void add_schedules(const Drawing *drawing, const char *workload)
{
    const ModelTables *tables = drawing->tables;
    const double chosen = drawing->chosen;
    if (drawing->shortest != chosen)
        add_stack(drawing, text_of(drawing, ORIGINAL_SCHEDULE ", queue %g", drawing->shortest), workload,
                  ORIGINAL_SCHEDULE, drawing->shortest);
    const double bytes = model_cycles(tables, workload, ORIGINAL_SCHEDULE, chosen, "code_bytes");
    for (guint v = 0; v < drawing->variants->len; v++) {
        const char *variant = drawing->variants->pdata[v];
        Stack *stack = add_stack(drawing, text_of(drawing, "%s, queue %g", variant, chosen), workload, variant, chosen);
        const double spills = model_cycles(tables, workload, variant, chosen, "spills");
        const double growth = model_cycles(tables, workload, variant, chosen, "code_bytes") / bytes - 1;
        stack->remark = v == 0 ? text_of(drawing, "%.0f B of code, %.0f spills", bytes, spills)
                               : text_of(drawing, "%+.1f%% code, %.0f spills", 100 * growth, spills);
    }
}

static bool draw_stacks(ModelFigure figure, const Drawing *drawing, Caption caption, const char *stem, GError **error)
{
    for (guint w = 0; w < drawing->workloads->len; w++) {
        const Stack heading = {.name = drawing->workloads->pdata[w], .is_heading = true};
        if (figure != FIGURE_DISTRIBUTION)
            g_array_append_val(drawing->stacks, heading);
        (figure == FIGURE_DISTRIBUTION ? add_distribution
         : figure == FIGURE_QUEUES     ? add_queues
                                       : add_schedules)(drawing, heading.name);
    }
    const StackChart chart = {.caption = caption,
                              .axis_title = FIGURES[figure].axis_title,
                              .part_names = PART_NAMES,
                              .part_colours = (const Hue[]){HUE_BLUE, HUE_ORANGE, HUE_PINK, HUE_SKY, HUE_GREY},
                              .part_count = PART_COUNT,
                              .rows = &g_array_index(drawing->stacks, Stack, 0),
                              .count = drawing->stacks->len};
    return stack_chart_draw(&chart, stem, error);
}

enum { BINS = 8 };

/* A bin's place follows from its first distance: 1, 4, 8, 16 and so on. */
static void fill_histogram(const Table *distances, const char *workload, const char *variant,
                           double percents[BINS][HISTOGRAM_SERIES])
{
    double total = 0;
    for (size_t row = 0; row < table_row_count(distances); row++) {
        if (!g_str_equal(table_text(distances, row, "workload"), workload) ||
            !g_str_equal(table_text(distances, row, "variant"), variant))
            continue;
        double *bin = percents[(size_t)fmin(fmax(log2(table_number(distances, row, "from_cycles")) - 1, 0), BINS - 1)];
        total += bin[0] = table_number(distances, row, "static_loads");
        bin[1] = table_number(distances, row, "dynamic_loads");
    }
    for (size_t b = 0; b < BINS; b++)
        for (size_t series = 0; series < HISTOGRAM_SERIES; series++)
            percents[b][series] *= 100 / fmax(total, 1);
}

static bool draw_distances(const Drawing *drawing, Caption caption, const char *stem, GError **error)
{
    const size_t rows = drawing->workloads->len, columns = drawing->variants->len;
    g_autofree double(*percents)[BINS][HISTOGRAM_SERIES] = g_malloc0_n(rows * columns, sizeof *percents);
    for (size_t i = 0; i < rows * columns; i++)
        fill_histogram(drawing->tables->of[MODEL_DISTANCES], drawing->workloads->pdata[i / columns],
                       drawing->variants->pdata[i % columns], percents[i]);
    const Histograms chart = {
        .caption = caption,
        .bin_title = text_of(drawing, "cycles from a load to its first use, with a queue of %g", drawing->chosen),
        .series_names = {"static", "dynamic"},
        .row_names = (const char *const *)drawing->workloads->pdata,
        .column_names = (const char *const *)drawing->variants->pdata,
        .bin_names = (const char *[BINS]){"≤3", "4+", "8+", "16+", "32+", "64+", "128+", "256+"},
        .rows = rows,
        .columns = columns,
        .bins = BINS,
        .percents = (const double *)percents};
    return histograms_draw(&chart, stem, error);
}

bool model_figure_draw(ModelFigure figure, const ModelTables *tables, const char *note, const char *stem,
                       GError **error)
{
    g_autoptr(GPtrArray) workloads = model_values(tables, "workload"), variants = model_values(tables, "variant");
    g_autoptr(GPtrArray) queues = model_values(tables, "queue"), texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) stacks = g_array_new(false, false, sizeof(Stack));
    const Drawing drawing = {
        tables, workloads, variants, queues, g_ascii_strtod(queues->pdata[0], NULL), model_chosen_queue(tables),
        stacks, texts};
    Caption caption = {FIGURES[figure].title, FIGURES[figure].description, note};
    if (figure == FIGURE_DISTRIBUTION && drawing.shortest == 0)
        caption.subtitle = "The original schedule of each workload, with a blocking cache.";
    return figure == FIGURE_DISTANCES ? draw_distances(&drawing, caption, stem, error)
                                      : draw_stacks(figure, &drawing, caption, stem, error);
}
