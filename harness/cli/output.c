#include "cli/output.h"

#include "base/files.h"
#include "base/process.h"
#include "base/units.h"
#include "table/csv.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static const double TERMINAL_INTERVAL_SECONDS = 0.1, LOG_INTERVAL_SECONDS = 5;

/* A pace taken over less time or work than this would be a guess. */
static const double LEAST_PACE_SECONDS = 1, LEAST_PACE_FRACTION = 0.01;

static struct {
    GMutex mutex;
    GHashTable *notes;
    bool is_line_open;
    int stdout_errno;
    double shown_seconds; /* when progress was last printed; 0 before the first update */
    double fraction;
    double start_seconds, start_fraction; /* of the stretch that the pace is taken from */
} screen;

static bool is_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void clear_line(void)
{
    if (screen.is_line_open)
        fputs(CLEAR_LINE, stderr);
    screen.is_line_open = false;
}

static char *progress_line(const char *label, double now)
{
    double elapsed = now - screen.start_seconds, done = screen.fraction - screen.start_fraction;
    if (elapsed < LEAST_PACE_SECONDS || done < LEAST_PACE_FRACTION || screen.fraction >= 1)
        return g_strdup_printf("[%3.0f%%] %s", 100 * screen.fraction, label);
    g_autofree char *left = units_duration(elapsed / done * (1 - screen.fraction));
    return g_strdup_printf("[%3.0f%%, %s left] %s", 100 * screen.fraction, left, label);
}

static void show_progress(const char *label, double now)
{
    g_autofree char *raw = progress_line(label, now);
    g_autofree char *line = g_strdelimit(g_utf8_make_valid(raw, -1), "\n\r\t\033", ' ');
    screen.shown_seconds = now;
    if (!is_terminal()) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    /* A line that wraps cannot be cleared. */
    struct winsize size = {0};
    long room = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col - 1 : 79;
    if (g_utf8_strlen(line, -1) > room)
        *g_utf8_offset_to_pointer(line, room) = '\0';
    fprintf(stderr, CLEAR_LINE "%s", line);
    screen.is_line_open = true;
}

static void update(G_GNUC_UNUSED Progress *self, const char *label, double fraction)
{
    g_mutex_lock(&screen.mutex);
    double now = clock_seconds();
    if (screen.shown_seconds == 0)
        screen.shown_seconds = now;
    /* The pace starts afresh with a new step, and after what a resumed run skips in its first moments. */
    bool is_new_step =
        screen.start_seconds == 0 || fraction < screen.fraction - 0.5 || (fraction == 0 && screen.fraction > 0);
    if (is_new_step)
        screen.start_seconds = now;
    if (now - screen.start_seconds < LEAST_PACE_SECONDS / 4)
        screen.start_fraction = fraction;
    screen.fraction = fraction;
    if (now - screen.shown_seconds >= (is_terminal() ? TERMINAL_INTERVAL_SECONDS : LOG_INTERVAL_SECONDS))
        show_progress(label ? label : "", now);
    g_mutex_unlock(&screen.mutex);
}

static void note(G_GNUC_UNUSED Progress *self, const char *text)
{
    g_mutex_lock(&screen.mutex);
    if (!screen.notes)
        screen.notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (g_hash_table_add(screen.notes, g_strdup(text))) {
        clear_line();
        fprintf(stderr, "note: %s\n", text);
    }
    g_mutex_unlock(&screen.mutex);
}

Progress *output_progress(void)
{
    static Progress progress = {update, note};
    return &progress;
}

/* A message that starts with file:line stays at the start of its line, where editors look for it. */
int output_error(const GError *error)
{
    clear_line();
    bool has_place = g_regex_match_simple("^[^\\n:]+:\\d+:", error->message, G_REGEX_RAW, 0);
    fprintf(stderr, "%s%s\n", has_place ? "" : "cachetrial: ", error->message);
    return g_error_matches(error, CT_ERROR, ERROR_INPUT) ? STATUS_BAD_INPUT : STATUS_FAILED;
}

void output_print(const char *format, ...)
{
    clear_line();
    va_list arguments;
    va_start(arguments, format);
    if (vprintf(format, arguments) < 0 || fflush(stdout) != 0)
        screen.stdout_errno = errno;
    va_end(arguments);
}

void output_say(bool as_csv, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (as_csv)
        progress_note(output_progress(), "%s", text);
    else
        output_print("%s\n", text);
}

void output_aside(bool as_csv, const char *lines)
{
    clear_line();
    if (as_csv)
        fputs(lines, stderr);
    else
        output_print("%s", lines);
}

void output_table(const Table *table, bool as_csv)
{
    g_autofree char *text = as_csv ? table_to_csv(table) : table_to_text(table);
    output_print("%s", text);
}

int output_finish(int status)
{
    output_print("%s", "");
    if (!screen.stdout_errno)
        return status;
    g_autoptr(GError) error = NULL;
    fail_file(&error, "standard output", "write", screen.stdout_errno);
    output_error(error);
    return status == STATUS_DONE ? STATUS_FAILED : status;
}
