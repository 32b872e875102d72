#include "study/speedups.h"

#include <math.h>

static Phrase phrase(const char *format, ...) G_GNUC_PRINTF(1, 2);
static Phrase phrase(const char *format, ...)
{
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

int phrase_decimals(double value)
{
    value = fabs(value);
    return value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.1 ? 2 : value >= 0.01 ? 3 : 4;
}

Phrase phrase_number(double value)
{
    return isfinite(value) ? phrase("%.*f", phrase_decimals(value), value) : (Phrase){""};
}

Phrase phrase_ratio(double ratio)
{
    return isfinite(ratio) ? phrase("%s×", phrase_number(ratio).text) : (Phrase){""};
}

Phrase phrase_range(double value, double low, double high)
{
    return isfinite(low + high) ? phrase("%.*f–%.*f", phrase_decimals(value), low, phrase_decimals(value), high)
                                : (Phrase){""};
}

Phrase phrase_interval(const Judgement *judgement)
{
    if (judgement->role == ROLE_BASELINE)
        return (Phrase){""};
    /* Whether the interval holds 1 decides the verdict, so an end just past 1 is rounded outwards. */
    const double low = judgement->speedup_low, high = judgement->speedup_high;
    return phrase_range(judgement->speedup, low < 1 ? fmin(low, 0.99) : low, high > 1 ? fmax(high, 1.01) : high);
}

Phrase phrase_speedup(const Judgement *judgement)
{
    Phrase interval = phrase_interval(judgement);
    Phrase ratio = phrase_ratio(judgement->speedup);
    return *interval.text ? phrase("%s (%s)", ratio.text, interval.text) : ratio;
}

Phrase phrase_noise(double noise)
{
    return isfinite(noise) ? phrase("±%.*f%%", noise < 0.1 ? 1 : 0, 100 * noise) : (Phrase){""};
}

bool speedups_chart(const Judgement *judgements, const char *const *names, size_t count, const char *title,
                    const char *note, const char *stem, GError **error)
{
    g_autofree SpeedupRow *rows = g_new(SpeedupRow, count);
    g_autofree Phrase *figures = g_new(Phrase, count);
    for (size_t i = 0; i < count; i++) {
        const Judgement *judgement = &judgements[i];
        figures[i] = phrase_speedup(judgement);
        rows[i] = (SpeedupRow){
            .name = names ? names[i] : judgement->variant,
            .speedup = judgement->speedup,
            .low = judgement->speedup_low,
            .high = judgement->speedup_high,
            .noise = judgement->noise,
            .is_decided = judgement->verdict == VERDICT_FASTER || judgement->verdict == VERDICT_SLOWER,
            .figures = figures[i].text,
            .remark = judgement->role == ROLE_CONTROL ? "baseline again" : verdict_name(judgement->verdict),
        };
    }
    const SpeedupChart chart = {
        .caption = {title, "Median of paired rounds, with its 95% interval. The grey band is the noise floor.", note},
        .axis_title = "speedup (baseline's time / variant's time)",
        .rows = rows,
        .count = count,
    };
    return speedup_chart_draw(&chart, stem, error);
}

bool speedups_draw(const GArray *judgements, const char *title, const char *folder, Progress *progress, GError **error)
{
    if (judgements->len == 0 || !figure_can_draw(progress))
        return true;
    const Judgement *first = &g_array_index(judgements, Judgement, 0);
    g_autofree char *note = g_strdup_printf("Timed by the clock in %u interleaved rounds.", first->rounds);
    g_autofree char *stem = g_build_filename(folder, "speedups", NULL);
    return speedups_chart(first, NULL, judgements->len, title, note, stem, error);
}
