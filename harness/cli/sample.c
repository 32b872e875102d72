#include "cli/sample.h"

#include "cli/output.h"
#include "platform/sampled_event.h"
#include "table/csv.h"

enum { SHOWN_ROWS = 8 };

static const char *simulation_flag(const Options *options)
{
    return options->cache      ? "--cache"
           : options->function ? "--function"
           : options->set      ? "--set"
           : options->init     ? "--init"
                               : NULL;
}

bool sample_check(SampleOptions *sample, const Options *options, const char *other_flag, GError **error)
{
    if (!sample->event)
        return !sample->typed_period || fail_input(error, "--period is how often to sample; add --sample EVENT");
    const char *flag = other_flag ? other_flag : simulation_flag(options);
    if (flag)
        return fail_input(
            error, "%s is for simulated caches, and --sample watches a whole program on the real ones; leave one out",
            flag);
    SampledEvent event;
    return (!sample->typed_period ||
            options_integer("--period", sample->typed_period, 1, G_MAXUINT32, &sample->period, error)) &&
           sampled_event_find(sample->event, sample->period, PMU_FOLDER, &event, error);
}

static void print_samples(const SampleProfile *profile, bool as_csv)
{
    g_autoptr(Table) variables = sample_variables_table(profile, as_csv ? G_MAXUINT : SHOWN_ROWS);
    g_autoptr(Table) lines = sample_lines_table(profile, SHOWN_ROWS, true);
    output_table(variables, as_csv);
    if (!as_csv && table_row_count(lines)) {
        output_print("\nBy line:\n");
        output_table(lines, false);
    }
    if (profile->lost)
        progress_note(output_progress(),
                      "the kernel dropped %" G_GUINT64_FORMAT " samples, so the counts are low; raise --period",
                      profile->lost);
    if (profile->elsewhere)
        progress_note(output_progress(),
                      "%" G_GUINT64_FORMAT " samples were in the program's child processes, and are left out",
                      profile->elsewhere);
}

static bool save_samples(const SampleProfile *profile, const char *folder, GError **error)
{
    g_autoptr(Table) variables = sample_variables_table(profile, G_MAXUINT),
                     lines = sample_lines_table(profile, G_MAXUINT, false);
    g_autofree char *variables_path = g_build_filename(folder, "sampled-variables.csv", NULL);
    g_autofree char *lines_path = g_build_filename(folder, "sampled-lines.csv", NULL);
    return table_write(variables, variables_path, error) && table_write(lines, lines_path, error);
}

bool sample_report(const SampleOptions *sample, const Options *options, PageTarget *page, GError **error)
{
    const ProgramRequest wanted = options_program(options);
    g_autoptr(Program) program = program_load(&wanted, error);
    const SampleRequest request = {program, sample->event, sample->period, options->timeout_seconds, output_progress()};
    g_autoptr(SampleProfile) profile = program ? sampling_run(&request, error) : NULL;
    if (!profile)
        return false;
    print_samples(profile, options->csv);
    return (!options->out || save_samples(profile, options->out, error)) &&
           page_target_write(page, options, (ProfileView){.samples = profile}, error) &&
           (process_succeeded(&profile->run) || program_fail_run(&profile->run, error));
}
