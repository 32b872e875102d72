#include "support/support.h"

#include "plot/page.h"

static char *html_of(const Page *page)
{
    g_autofree char *path = temp_file(NULL, "index.html", "");
    assert_true(page_write(page, path, NULL));
    return read_file(NULL, path);
}

static void text_never_becomes_markup(G_GNUC_UNUSED void **state)
{
    const char *text = "\"><i>{{body}} & \xff";
    g_autoptr(Page) page = page_new(text, text);
    g_autoptr(Table) table = table_new("Verdict,<i>,<i> link");
    table_add_row(table);
    table_set_text(table, "Verdict", text);
    table_set_text(table, "<i>", text);
    table_set_text(table, "<i> link", "mailto:a b#\"");
    page_warning(page, text);
    page_finding(page, text, text);
    page_section(page, text);
    page_heading(page, text);
    page_paragraph(page, text);
    page_fold_begin(page, text);
    page_figure(page, text, text);
    page_fold_end(page);
    page_table(page, table);
    g_autofree char *html = html_of(page);
    assert_true(g_utf8_validate(html, -1, NULL));
    assert_lacks(html, "<i>");
    assert_lacks(html, "http");
    assert_contains(html, "<h1>&quot;&gt;&lt;i&gt;{{body}} &amp; \uFFFD</h1>");
    assert_contains(html, "href=\"./mailto%3Aa%20b%23%22\"");
}

static void findings_come_first_and_empty_columns_not_at_all(G_GNUC_UNUSED void **state)
{
    g_autoptr(Page) page = page_new("title", "");
    g_autoptr(Table) table = table_new("Filled,Unfilled");
    table_add_row(table);
    table_set_text(table, "Filled", "1.5");
    page_table(page, table);
    page_finding(page, "topic", "said last");
    g_autofree char *html = html_of(page);
    assert_contains(strstr(html, "said last"), "<td class=\"numbers\">1.5</td>");
    assert_lacks(html, "Unfilled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_never_becomes_markup),
        cmocka_unit_test(findings_come_first_and_empty_columns_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
