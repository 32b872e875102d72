#include "cli/page.h"

#include "cli/output.h"

enum { MOST_NAMED_FILES = 3 };

char *page_title(const Options *options)
{
    GString *title = g_string_new(options->operand_count ? NULL : options->database);
    for (unsigned i = 0; i < MIN(options->operand_count, MOST_NAMED_FILES); i++) {
        g_autofree char *name = g_path_get_basename(options->operands[i]);
        g_string_append_printf(title, "%s%s", i ? ", " : "", g_str_equal(name, "-") ? "A piped trace" : name);
    }
    if (options->operand_count > MOST_NAMED_FILES)
        g_string_append_printf(title, " and %u more", options->operand_count - MOST_NAMED_FILES);
    const char *const details[] = {options->function, options->set, options->run};
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++)
        if (details[i] && *details[i])
            g_string_append_printf(title, " · %s", details[i]);
    return g_string_free(title, false);
}

bool page_target_write(PageTarget *target, const Options *options, ProfileView view, GError **error)
{
    if (!target->folder)
        return true;
    g_autofree char *title = page_title(options), *path = g_build_filename(target->folder, PROFILE_PAGE_NAME, NULL);
    const ProgramRequest program = options_program(options);
    view.title = title;
    view.program = &program;
    view.edition = target->edition;
    target->is_written = profile_page_write(&view, target->folder, error);
    if (target->is_written && !target->edition && !options->csv)
        progress_note(output_progress(), "the page is %s", path);
    return target->is_written;
}
