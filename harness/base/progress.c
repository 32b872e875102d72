#include "base/progress.h"

#include <stdbool.h>

void progress_update(Progress *progress, const char *label, double fraction)
{
    if (progress && progress->update)
        progress->update(progress, label, CLAMP(fraction, 0.0, 1.0));
}

void progress_note(Progress *progress, const char *format, ...)
{
    if (!progress || !progress->note)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress->note(progress, text);
}

static void update_part(Progress *self, const char *label, double fraction)
{
    const ProgressPart *part = (const ProgressPart *)self;
    bool has_separator = !part->prefix || !label || !*label || g_str_has_suffix(part->prefix, " ");
    g_autofree char *joined = g_strconcat(part->prefix ? part->prefix : "", has_separator ? "" : ": ", label, NULL);
    progress_update(part->whole, joined, part->from + fraction * (part->to - part->from));
}

static void note_part(Progress *self, const char *text)
{
    progress_note(((const ProgressPart *)self)->whole, "%s", text);
}

ProgressPart progress_part(Progress *whole, const char *prefix, double from, double to)
{
    return (ProgressPart){{update_part, note_part}, whole, prefix, from, to};
}
