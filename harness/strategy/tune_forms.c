#include "strategy/tune_forms.h"

#include "model/forms.h"
#include "nest/reshape/options.h"
#include "strategy/tune_bands.h"

#include <math.h>
#include <string.h>

/* A site with less of the iterations is left as it is. */
static const double LEAST_SHARE = 0.02;

/* In the journal, these searches are numbered apart from the bands'. */
enum { FIRST_SITE_NUMBER = 1000, FIRST_RESIZE_NUMBER = 2000, MAX_RIVALS = 8 };

typedef struct {
    Reshaping *reshaping; /* NULL for the loops as they are */
    GArray *sizes;        /* BlockSizes */
    Rewrite rewrite;      /* once it has been measured */
} Rival;

typedef struct {
    GArray *rivals; /* the last leaves the loops as they are */
    double iterations;
    const Rival *winner;
} Site;

struct Forms {
    const Rewrite *base;
    GPtrArray *options, *chosen;
    GArray *sites;
    double iterations; /* of them all */
};

static void rival_clear(void *data)
{
    Rival *rival = data;
    g_array_unref(rival->sizes);
    rewrite_clear(&rival->rewrite);
}

static void site_clear(void *site)
{
    g_array_unref(((Site *)site)->rivals);
}

static Rival *rival_at(const Site *site, unsigned r)
{
    return &g_array_index(site->rivals, Rival, r);
}

static bool has_statement(const Site *site, const Statement *statement)
{
    for (unsigned r = 0; r < site->rivals->len; r++)
        if (rival_at(site, r)->reshaping && g_ptr_array_find(rival_at(site, r)->reshaping->statements, statement, NULL))
            return true;
    return false;
}

static bool overlaps(const Site *site, const Reshaping *reshaping)
{
    for (unsigned s = 0; s < reshaping->statements->len; s++)
        if (has_statement(site, reshaping_statement(reshaping, s)))
            return true;
    return false;
}

/* It joins the sites that it overlaps into one. */
static void add_rival(GArray *sites, Rival rival)
{
    Site joined = {.rivals = g_array_new(false, false, sizeof(Rival))};
    for (unsigned s = sites->len; s-- > 0;) {
        const Site *site = &g_array_index(sites, Site, s);
        if (!overlaps(site, rival.reshaping))
            continue;
        g_array_prepend_vals(joined.rivals, site->rivals->data, site->rivals->len);
        g_array_remove_index(sites, s);
    }
    g_array_append_val(joined.rivals, rival);
    g_array_append_val(sites, joined);
}

/* Plain blocks gain least. They come last, when a faster rival may already cut their runs short. */
static int by_promise(const void *left, const void *right)
{
    return (((const Rival *)left)->reshaping->kind == RESHAPE_BLOCKS) -
           (((const Rival *)right)->reshaping->kind == RESHAPE_BLOCKS);
}

static void finish_site(Site *site, const Rewrite *base)
{
    for (unsigned b = 0; b < base->plan->bands->len; b++)
        if (has_statement(site, band_statement(base->settings[b].band, 0)))
            site->iterations += base->iterations[b];
    g_array_set_clear_func(site->rivals, rival_clear);
    g_array_sort(site->rivals, by_promise);
    g_array_set_size(site->rivals, MIN(site->rivals->len, (unsigned)MAX_RIVALS));
    const Rival none = {.sizes = g_array_set_size(g_array_new(false, true, sizeof(BlockSizes)), 1)};
    g_array_append_val(site->rivals, none);
}

static int by_falling_iterations(const void *left, const void *right)
{
    const double more = ((const Site *)right)->iterations - ((const Site *)left)->iterations;
    return (more > 0) - (more < 0);
}

Forms *forms_new(const Rewrite *base)
{
    Forms *forms = g_new(Forms, 1);
    *forms =
        (Forms){base, reshaping_options(base->plan), g_ptr_array_new(), g_array_new(false, false, sizeof(Site)), 0};
    g_array_set_clear_func(forms->sites, site_clear);
    for (unsigned o = 0; o < forms->options->len; o++) {
        Reshaping *reshaping = forms->options->pdata[o];
        isl_set *sizes = kernel_sizes(base->kernel, reshaping->region);
        g_autoptr(GArray) choices = form_block_sizes(reshaping, sizes, (double)base->kernel->bytes, &base->core.caches);
        isl_set_free(sizes);
        if (choices->len > 0)
            add_rival(forms->sites, (Rival){reshaping, .sizes = g_steal_pointer(&choices)});
    }
    const double least = LEAST_SHARE * rewrite_iterations(base);
    for (unsigned s = forms->sites->len; s-- > 0;) {
        Site *site = &g_array_index(forms->sites, Site, s);
        finish_site(site, base);
        if (site->iterations > least)
            forms->iterations += site->iterations;
        else
            g_array_remove_index(forms->sites, s);
    }
    g_array_sort(forms->sites, by_falling_iterations);
    return forms;
}

void forms_free(Forms *forms)
{
    g_array_unref(forms->sites);
    g_ptr_array_unref(forms->chosen);
    g_ptr_array_unref(forms->options);
    g_free(forms);
}

unsigned forms_site_count(const Forms *forms)
{
    return forms->sites->len;
}

bool forms_tile_time(const Forms *forms)
{
    for (unsigned o = 0; o < forms->options->len; o++)
        if (((const Reshaping *)forms->options->pdata[o])->kind == RESHAPE_TIME_TILES)
            return true;
    return false;
}

const GPtrArray *forms_chosen(const Forms *forms)
{
    return forms->chosen;
}

typedef struct {
    Rival *rival;
    BlockSizes sizes;
} Form;

typedef struct {
    Live live;
    const Forms *forms;
    GArray *points;       /* Form */
    const Rewrite *fixed; /* the rewrite of the only rival; NULL if each has its own */
} FormSearch;

static const Form *select_form(const FormSearch *search, size_t point)
{
    const Form *form = &g_array_index(search->points, Form, point);
    if (form->rival->reshaping)
        memcpy(form->rival->reshaping->sizes, form->sizes.sizes, sizeof form->sizes.sizes);
    return form;
}

/* The favourites are those for the likeliest sizes, so that one build serves all. */
static const Rewrite *rewrite_of(const FormSearch *search, Rival *rival)
{
    if (search->fixed || rival->rewrite.plan)
        return search->fixed ? search->fixed : &rival->rewrite;
    g_autoptr(GPtrArray) reshapings = g_ptr_array_copy(search->forms->chosen, NULL, NULL);
    if (rival->reshaping) {
        memcpy(rival->reshaping->sizes, rival->sizes->data, sizeof(BlockSizes));
        g_ptr_array_add(reshapings, rival->reshaping);
    }
    rewrite_reshape(search->forms->base, reshapings, &rival->rewrite);
    g_array_unref(bands_survey(&rival->rewrite));
    return &rival->rewrite;
}

static Variant variant_at(Live *live, size_t point)
{
    const FormSearch *search = (FormSearch *)live;
    const Rewrite *rewrite = rewrite_of(search, g_array_index(search->points, Form, point).rival);
    select_form(search, point);
    return rewrite_variant(rewrite);
}

static char *describe(Live *live, size_t point)
{
    const Reshaping *reshaping = select_form((FormSearch *)live, point)->rival->reshaping;
    return reshaping ? reshaping_describe(reshaping) : g_strdup("no blocks");
}

/* Each rival starts from the sizes that it has. The winner is left with its best, and is NULL if nothing ran. */
static bool search_rivals(FormSearch *search, Rival *rivals, unsigned count, const Rival **winner, GError **error)
{
    g_autoptr(GArray) points = search->points = g_array_new(false, false, sizeof(Form));
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) families = g_array_new(false, false, sizeof(unsigned));
    g_autofree size_t *starts = g_new0(size_t, count);
    for (unsigned r = 0; r < count; r++)
        for (unsigned s = 0; s < rivals[r].sizes->len; s++) {
            const Form form = {&rivals[r], g_array_index(rivals[r].sizes, BlockSizes, s)};
            if (!rivals[r].reshaping || memcmp(rivals[r].reshaping->sizes, &form.sizes, sizeof form.sizes) == 0)
                starts[r] = points->len;
            g_array_append_val(points, form);
            g_array_append_val(families, r);
            for (unsigned axis = 0; axis < MAX_AXES; axis++)
                g_array_append_vals(values, &(double){form.sizes.sizes[axis]}, 1);
        }
    static const Parameter parameters[MAX_AXES] = {{.name = "first"}, {.name = "second"}, {.name = "third"}};
    const unsigned *numbers = (const unsigned *)(void *)families->data;
    const Space space = {points->len,         MAX_AXES,         parameters, (const double *)(void *)values->data,
                         .families = numbers, .builds = numbers};
    size_t pick = NO_POINT;
    if (!live_search(&search->live, (SearchRequest){&space, .starts = starts, .start_count = count}, &pick, error))
        return false;
    *winner = pick == NO_POINT ? NULL : select_form(search, pick)->rival;
    return true;
}

bool forms_search(Live *whole, Forms *forms, GError **error)
{
    double done = 0;
    for (unsigned s = 0; s < forms->sites->len && (s == 0 || !live_is_over(whole)); s++) {
        Site *site = &g_array_index(forms->sites, Site, s);
        const double share = site->iterations / forms->iterations;
        ProgressPart part = progress_part(whole->progress, NULL, done, done + share);
        FormSearch search = {live_part(whole, FIRST_SITE_NUMBER + s, share, &part.progress), forms, NULL, NULL};
        search.live.variant_at = variant_at;
        search.live.describe = describe;
        if (!search_rivals(&search, rival_at(site, 0), site->rivals->len, &site->winner, error))
            return false;
        if (site->winner && site->winner->reshaping)
            g_ptr_array_add(forms->chosen, site->winner->reshaping);
        whole->failures += search.live.failures;
        done += share;
    }
    return true;
}

bool forms_resize(Live *whole, const Forms *forms, Rewrite *rewrite, GError **error)
{
    for (unsigned s = 0; s < forms->sites->len && !live_is_over(whole); s++) {
        const Site *site = &g_array_index(forms->sites, Site, s);
        if (!site->winner || site->winner->sizes->len == 1)
            continue;
        FormSearch search = {live_part(whole, FIRST_RESIZE_NUMBER + s, site->iterations / forms->iterations, NULL),
                             forms, NULL, rewrite};
        search.live.variant_at = variant_at;
        search.live.describe = describe;
        Rival only = *site->winner;
        const Rival *winner = NULL;
        if (!search_rivals(&search, &only, 1, &winner, error))
            return false;
    }
    return true;
}
