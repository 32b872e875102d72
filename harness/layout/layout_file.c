/* A layout as text: one fact a line, in words that blanks separate. docs/layout.md describes it. */
#include "base/files.h"
#include "layout/placement.h"

#include <string.h>

#define HEADING "cachetrial-layout"

enum { FORMAT = 1, FILE_LIMIT_BYTES = 512 << 20, MOST_ALIGNMENT = 30, MOST_GAP_BYTES = 1 << 30 };

static void write_steps(const Placement *placement, GString *text)
{
    for (unsigned i = 0; placement->steps && i < placement->steps->len; i++) {
        const AsmStep *step = &g_array_index(placement->steps, AsmStep, i);
        g_string_append_printf(text, "%s %u%s%s", i == placement->hot_count ? " cold" : "", step->block,
                               step->is_copy ? "c" : "", step->is_inverted ? "i" : "");
        if (step->is_realigned)
            g_string_append_c(text, 'a');
        if (step->is_realigned && step->alignment > 0)
            g_string_append_printf(text, "%u/%u", step->alignment, step->most_skip);
        if (step->padding_bytes > 0)
            g_string_append_printf(text, "+%u", step->padding_bytes);
    }
}

bool layout_save(const Layout *layout, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, HEADING " %d\ncode %s\n", FORMAT, layout->digest);
    if (layout->recipe)
        g_string_append_printf(text, "recipe %s %s\n", layout->recipe->name, layout->recipe_digest);
    for (unsigned i = 0; i < layout->placements->len; i++) {
        const Placement *placement = &g_array_index(layout->placements, Placement, i);
        g_autofree char *name = g_uri_escape_string(placement->name, "$", true);
        g_string_append_printf(text, "%s %u %u %s %zu", layout->is_in_place ? "gap" : "move", placement->unit,
                               placement->function, name,
                               layout->is_in_place ? placement->gap_bytes : placement->alignment);
        write_steps(placement, text);
        g_string_append_c(text, '\n');
    }
    for (unsigned i = 0; i < layout->profile->len; i++) {
        const ProfileFile *file = &g_array_index(layout->profile, ProfileFile, i);
        g_autofree char *encoded =
            g_base64_encode(g_bytes_get_data(file->contents, NULL), g_bytes_get_size(file->contents));
        g_string_append_printf(text, "profile %s %s\n", file->name, encoded);
    }
    g_string_append_printf(text, "end %u\n", layout->placements->len + layout->profile->len);
    return file_write(path, text->str, (gssize)text->len, error);
}

static bool read_number(const char *word, unsigned most, unsigned *number)
{
    guint64 value = 0;
    const bool ok = g_ascii_string_to_unsigned(word, 10, 0, most, &value, NULL);
    *number = (unsigned)value;
    return ok;
}

static bool take_letter(char **text, char letter)
{
    const bool is_there = **text == letter;
    *text += is_there;
    return is_there;
}

static bool take_number(char **text, unsigned *number)
{
    if (!g_ascii_isdigit(**text))
        return false;
    const guint64 value = g_ascii_strtoull(*text, text, 10);
    *number = (unsigned)MIN(value, G_MAXUINT);
    return true;
}

static bool read_step(char *word, AsmStep *step)
{
    if (!take_number(&word, &step->block))
        return false;
    step->is_copy = take_letter(&word, 'c');
    step->is_inverted = take_letter(&word, 'i');
    step->is_realigned = take_letter(&word, 'a');
    if (step->is_realigned && take_number(&word, &step->alignment) &&
        !(take_letter(&word, '/') && take_number(&word, &step->most_skip)))
        return false;
    return (!take_letter(&word, '+') || take_number(&word, &step->padding_bytes)) && !*word;
}

static bool read_steps(char **words, Placement *placement)
{
    placement->steps = *words ? g_array_new(false, false, sizeof(AsmStep)) : NULL;
    for (bool is_cold = false; *words; words++) {
        AsmStep step = {0};
        if (!is_cold && g_str_equal(*words, "cold")) {
            is_cold = true;
            continue;
        }
        if (!read_step(*words, &step))
            return false;
        g_array_append_val(placement->steps, step);
        placement->hot_count += !is_cold;
    }
    return !placement->steps || placement->steps->len > 0;
}

static bool read_placement(Layout *layout, char **words, unsigned count)
{
    const bool is_gap = g_str_equal(words[0], "gap");
    if (count < 5 || (is_gap && count > 5) || (layout->placements->len > 0 && layout->is_in_place != is_gap))
        return false;
    layout->is_in_place = is_gap;
    g_array_append_vals(layout->placements, &(Placement){.name = g_uri_unescape_string(words[3], NULL)}, 1);
    Placement *placement = &g_array_index(layout->placements, Placement, layout->placements->len - 1);
    unsigned amount = 0;
    const bool ok = read_number(words[1], G_MAXINT, &placement->unit) &&
                    read_number(words[2], G_MAXINT, &placement->function) && placement->name &&
                    read_number(words[4], is_gap ? MOST_GAP_BYTES : MOST_ALIGNMENT, &amount);
    placement->gap_bytes = is_gap ? amount : 0;
    placement->alignment = is_gap ? 0 : amount;
    return ok && read_steps(words + 5, placement);
}

/* The name becomes a file's, so it must not lead out of its folder. */
static bool read_profile(Layout *layout, const char *name, const char *encoded)
{
    if (!g_regex_match_simple("^\\w[\\w.-]*$", name, G_REGEX_RAW, 0) || !layout->recipe)
        return false;
    size_t bytes = 0;
    guchar *contents = g_base64_decode(encoded, &bytes);
    g_array_append_vals(layout->profile, &(ProfileFile){g_strdup(name), g_bytes_new_take(contents, bytes)}, 1);
    return true;
}

static bool read_fact(Layout *layout, char **words, unsigned count, bool *has_ended)
{
    const char *key = words[0];
    unsigned facts = 0;
    if (*has_ended)
        return false;
    if (!layout->digest)
        return count == 2 && g_str_equal(key, "code") && (layout->digest = g_strdup(words[1]));
    if (count == 3 && g_str_equal(key, "recipe") && !layout->recipe_digest) {
        layout->recipe_digest = g_strdup(words[2]);
        return (layout->recipe = recipe_find(words[1])) != NULL;
    }
    if (g_str_equal(key, "move") || g_str_equal(key, "gap"))
        return read_placement(layout, words, count);
    if (count >= 2 && count <= 3 && g_str_equal(key, "profile"))
        return read_profile(layout, words[1], count == 3 ? words[2] : "");
    return *has_ended = count == 2 && g_str_equal(key, "end") && read_number(words[1], G_MAXINT, &facts) &&
                        facts == layout->placements->len + layout->profile->len;
}

static bool read_heading(const char *path, unsigned line, char **words, unsigned count, GError **error)
{
    unsigned format = 0;
    if (count != 2 || !g_str_equal(words[0], HEADING) || !read_number(words[1], G_MAXINT, &format))
        return fail_at(error, path, line, "this is not a layout; give the file that `cachetrial layout` saved");
    return format == FORMAT ||
           fail_at(
               error, path, line,
               "this layout is of format %u, and this cachetrial reads %d; use the one that saved it, or search again",
               format, FORMAT);
}

/* They point into the line. */
static GPtrArray *split_words(char *line)
{
    GPtrArray *words = g_ptr_array_new_null_terminated(1, NULL, true);
    for (char *rest = NULL, *word = strtok_r(line, " \t", &rest); word && *word != '#';
         word = strtok_r(NULL, " \t", &rest))
        g_ptr_array_add(words, word);
    return words;
}

Layout *layout_load(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, FILE_LIMIT_BYTES, error);
    if (!text)
        return NULL;
    g_autoptr(Layout) layout = layout_empty();
    layout->path = g_strdup(path);
    bool has_heading = false, has_ended = false;
    unsigned number = 0;
    for (char *rest = text; rest;) {
        g_autoptr(GPtrArray) words = split_words(strsep(&rest, "\n"));
        number++;
        if (words->len == 0)
            continue;
        if (!has_heading && !read_heading(path, number, (char **)words->pdata, words->len, error))
            return NULL;
        if (has_heading && !read_fact(layout, (char **)words->pdata, words->len, &has_ended)) {
            fail_at(error, path, number, "%s; restore the file, or search again",
                    g_str_equal(words->pdata[0], "end") ? "lines were lost or added above"
                                                        : "this line is damaged, or from a later cachetrial");
            return NULL;
        }
        has_heading = true;
    }
    if (has_ended)
        return g_steal_pointer(&layout);
    fail_at(error, path, number, "the layout is cut short; restore the file, or search again");
    return NULL;
}

bool layout_is_saved_in(const char *path)
{
    g_autofree char *text = file_read_text(path, FILE_LIMIT_BYTES, NULL);
    return text && g_regex_match_simple("^\\s*" HEADING "\\s+\\d", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}
