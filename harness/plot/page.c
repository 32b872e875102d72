#include "plot/page.h"

#include "base/files.h"
#include "base/resource.h"

#define LINK_SUFFIX " link"

/* The gaps in page.html, which names each as {{name}}. */
typedef enum {
    SLOT_TITLE,
    SLOT_SUBTITLE,
    SLOT_STYLE,
    SLOT_CONTENTS,
    SLOT_WARNINGS,
    SLOT_FINDINGS,
    SLOT_BODY,
    SLOT_COUNT,
} Slot;

static const char *const slot_names[SLOT_COUNT] = {"title",    "subtitle", "style", "contents",
                                                   "warnings", "findings", "body"};

struct Page {
    GString *slots[SLOT_COUNT];
    unsigned sections;
};

/* Appends `text`, escaped, between two pieces of markup. */
static void put(GString *html, const char *before, const char *text, const char *after)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append_printf(html, "%s%s%s", before, escaped, after);
}

/* Likewise for a relative path, which must not be taken for a scheme, a host or a fragment. */
static void put_path(GString *html, const char *before, const char *path, const char *after)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    g_string_append_printf(html, "%s./%s%s", before, escaped, after);
}

Page *page_new(const char *title, const char *subtitle)
{
    Page *page = g_new0(Page, 1);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        page->slots[i] = g_string_new(NULL);
    put(page->slots[SLOT_TITLE], "", title, "");
    put(page->slots[SLOT_SUBTITLE], "", subtitle, "");
    g_string_append(page->slots[SLOT_STYLE], resource_text("harness/plot/page.css"));
    return page;
}

void page_free(Page *page)
{
    if (!page)
        return;
    for (size_t i = 0; i < SLOT_COUNT; i++)
        g_string_free(page->slots[i], true);
    g_free(page);
}

void page_warning(Page *page, const char *text)
{
    put(page->slots[SLOT_WARNINGS], "<p class=\"warning\">", text, "</p>\n");
}

void page_finding(Page *page, const char *topic, const char *text)
{
    put(page->slots[SLOT_FINDINGS], "<dt>", topic, "</dt>");
    put(page->slots[SLOT_FINDINGS], "<dd>", text, "</dd>\n");
}

void page_section(Page *page, const char *title)
{
    page->sections++;
    g_string_append_printf(page->slots[SLOT_CONTENTS], "<a href=\"#section-%u\"", page->sections);
    put(page->slots[SLOT_CONTENTS], ">", title, "</a>\n");
    g_string_append_printf(page->slots[SLOT_BODY], "<h2 id=\"section-%u\"", page->sections);
    put(page->slots[SLOT_BODY], ">", title, "</h2>\n");
}

void page_heading(Page *page, const char *title)
{
    put(page->slots[SLOT_BODY], "<h3>", title, "</h3>\n");
}

void page_paragraph(Page *page, const char *text)
{
    put(page->slots[SLOT_BODY], "<p>", text, "</p>\n");
}

void page_figure(Page *page, const char *name, const char *description)
{
    GString *html = page->slots[SLOT_BODY];
    put_path(html, "<figure><div class=\"scroll\"><img src=\"", name, ".svg\"");
    put(html, " alt=\"", description, "\"/></div>\n");
    put(html, "<figcaption>", description, " ");
    put_path(html, "<a href=\"", name, ".svg\">SVG</a> · ");
    put_path(html, "<a href=\"", name, ".pdf\">PDF</a></figcaption></figure>\n");
}

typedef enum { COLUMN_HIDDEN, COLUMN_NUMBERS, COLUMN_WORDS, COLUMN_PROSE } ColumnKind;

static ColumnKind column_kind(const Table *table, const char *column)
{
    enum { MOST_UNBROKEN_BYTES = 28 };
    ColumnKind kind = COLUMN_HIDDEN;
    for (size_t row = 0; row < table_row_count(table) && !g_str_has_suffix(column, LINK_SUFFIX); row++) {
        const char *text = table_text(table, row, column);
        if (strlen(text) > MOST_UNBROKEN_BYTES)
            return COLUMN_PROSE;
        if (*text && kind != COLUMN_WORDS)
            kind = g_ascii_isdigit(*text) || g_str_has_prefix(text, "±") ? COLUMN_NUMBERS : COLUMN_WORDS;
    }
    return kind;
}

static void put_cell(GString *html, const Table *table, size_t row, const char *column)
{
    const char *text = table_text(table, row, column);
    g_autofree char *link_column = g_strconcat(column, LINK_SUFFIX, NULL);
    const char *link = table_text(table, row, link_column);
    if (*link) {
        put_path(html, "<a href=\"", link, "\">");
        put(html, "", text, "</a>");
    } else if (g_str_equal(column, "Verdict")) {
        put(html, "<span data-verdict=\"", text, "\">");
        put(html, "", text, "</span>");
    } else {
        put(html, "", text, "");
    }
}

void page_table(Page *page, const Table *table)
{
    static const char *const classes[] = {[COLUMN_NUMBERS] = "numbers", [COLUMN_WORDS] = "words", "prose"};
    GString *html = page->slots[SLOT_BODY];
    size_t columns = table_column_count(table);
    g_autofree ColumnKind *kinds = g_new(ColumnKind, columns);
    g_string_append(html, "<div class=\"scroll\"><table>\n<tr>");
    for (size_t i = 0; i < columns; i++) {
        kinds[i] = column_kind(table, table_column_name(table, i));
        if (kinds[i] == COLUMN_HIDDEN)
            continue;
        g_string_append_printf(html, "<th class=\"%s\"", classes[kinds[i]]);
        put(html, ">", table_column_name(table, i), "</th>");
    }
    for (size_t row = 0; row < table_row_count(table); row++) {
        g_string_append(html, "</tr>\n<tr>");
        for (size_t i = 0; i < columns; i++) {
            if (kinds[i] == COLUMN_HIDDEN)
                continue;
            g_string_append_printf(html, "<td class=\"%s\">", classes[kinds[i]]);
            put_cell(html, table, row, table_column_name(table, i));
            g_string_append(html, "</td>");
        }
    }
    g_string_append(html, "</tr>\n</table></div>\n");
}

void page_fold_begin(Page *page, const char *summary)
{
    put(page->slots[SLOT_BODY], "<details><summary>", summary, "</summary>\n");
}

void page_fold_end(Page *page)
{
    g_string_append(page->slots[SLOT_BODY], "</details>\n");
}

bool page_write_template(const char *resource, const char *const *slots, const char *path, GError **error)
{
    /* Odd pieces name slots. What fills a slot is never searched for another. */
    g_auto(GStrv) pieces = g_regex_split_simple("{{(\\w+)}}", resource_text(resource), 0, 0);
    g_autoptr(GString) html = g_string_new(NULL);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2 == 0)
            g_string_append(html, pieces[i]);
        for (const char *const *slot = slots; i % 2 == 1 && *slot; slot += 2)
            if (g_str_equal(pieces[i], slot[0]))
                g_string_append(html, slot[1]);
    }
    return file_write(path, html->str, (gssize)html->len, error);
}

bool page_write(const Page *page, const char *path, GError **error)
{
    const char *slots[2 * SLOT_COUNT + 1] = {0};
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        slots[2 * i] = slot_names[i];
        slots[2 * i + 1] = page->slots[i]->str;
    }
    return page_write_template("harness/plot/page.html", slots, path, error);
}
