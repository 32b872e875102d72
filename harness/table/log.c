#include "table/log.h"

#include "base/files.h"
#include "table/csv.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { LOG_LIMIT_BYTES = 1 << 30, LOCK_ATTEMPTS = 20 };

struct TableLog {
    char *path;
    char *columns;
    int descriptor;
    off_t bytes; /* of whole rows */
    Table *rows;
};

void table_log_close(TableLog *log)
{
    if (!log)
        return;
    if (log->descriptor >= 0)
        close(log->descriptor);
    table_free(log->rows);
    g_free(log->columns);
    g_free(log->path);
    g_free(log);
}

/* A writer that was just killed can take a moment to let go. */
static bool lock(const char *path, int descriptor, int kind, GError **error)
{
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        /* Any other failure is a file system without locks, which is no reason not to run. */
        if (flock(descriptor, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        g_usleep(10000);
    }
    return fail_step(error, "%s: another cachetrial is writing it; wait for that one, or use another --name or --out",
                     path);
}

bool table_log_check_free(const char *path, GError **error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_free = descriptor < 0 || lock(path, descriptor, LOCK_SH, error);
    if (descriptor >= 0)
        close(descriptor);
    return is_free;
}

/* Once write returns, the bytes are the kernel's and survive kill -9. We do not wait for the disk as well: its work
 * would overlap the next trial, and what a power cut loses is simply measured again. */
static bool append_text(TableLog *log, const GString *text, GError **error)
{
    if (file_write_all(log->descriptor, text->str, text->len)) {
        log->bytes += (off_t)text->len;
        return true;
    }
    int code = errno;
    return fail_file(error, log->path, "write", ftruncate(log->descriptor, log->bytes) == 0 ? code : errno);
}

/* Up to the last newline outside quotes, and short of the zeros that a power cut can leave. */
static size_t whole_rows_length(const char *text)
{
    size_t length = 0;
    bool is_quoted = false;
    for (size_t i = 0; text[i]; i++) {
        is_quoted ^= text[i] == '"';
        if (text[i] == '\n' && !is_quoted)
            length = i + 1;
    }
    return length;
}

/* Whether the text after the whole rows can be the start of one row. If not, it is damage, such as a stray quote that
 * hides finished rows, and dropping it would lose them. */
static bool is_torn_row(const TableLog *log, const char *tail)
{
    g_auto(GStrv) lines = g_strsplit(tail, "\n", -1);
    for (size_t i = 1; lines[0] && lines[i]; i++) {
        size_t commas = 0;
        for (const char *at = lines[i]; *at; at++)
            commas += *at == ',';
        if (lines[i + 1] && commas + 1 >= table_column_count(log->rows))
            return false;
    }
    return true;
}

static bool load(TableLog *log, GError **error)
{
    g_autofree char *text = file_read(log->path, LOG_LIMIT_BYTES, NULL, error);
    if (!text)
        return false;
    g_autoptr(GString) header = g_string_new(NULL);
    table_append_csv_header(log->rows, header);
    size_t length = whole_rows_length(text);
    if (length > 0 || !g_str_has_prefix(header->str, text)) {
        size_t parsed = length > 0 && is_torn_row(log, text + length) ? length : strlen(text);
        g_autoptr(Table) found = table_parse_plain(log->path, text, parsed, error);
        if (!found)
            return false;
        g_autoptr(GString) found_header = g_string_new(NULL);
        table_append_csv_header(found, found_header);
        if (!g_string_equal(header, found_header))
            return fail_at(error, log->path, 1, "the columns are not %s; move the file, or use another --name or --out",
                           log->columns);
        table_free(log->rows);
        log->rows = g_steal_pointer(&found);
    }
    log->bytes = (off_t)length;
    if (ftruncate(log->descriptor, log->bytes) != 0)
        return fail_file(error, log->path, "write", errno);
    return length > 0 || append_text(log, header, error);
}

TableLog *table_log_open(const char *path, const char *columns, GError **error)
{
    g_autoptr(TableLog) log = g_new0(TableLog, 1);
    log->path = g_strdup(path);
    log->columns = g_strdup(columns);
    log->rows = table_new(columns);
    log->descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log->descriptor < 0) {
        fail_file(error, path, "write", errno);
        return NULL;
    }
    return lock(path, log->descriptor, LOCK_EX, error) && load(log, error) ? g_steal_pointer(&log) : NULL;
}

Table *table_log_read(const char *path, const char *required, GError **error)
{
    g_autofree char *text = file_read_packed(path, LOG_LIMIT_BYTES, error);
    if (!text)
        return NULL;
    if (!*text && !required)
        return table_new("");
    Table *table = table_parse(path, text, strlen(text), required, NULL);
    if (table)
        return table;
    const char *last_newline = strrchr(text, '\n');
    return table_parse(path, text, last_newline ? (size_t)(last_newline + 1 - text) : strlen(text), required, error);
}

const Table *table_log_rows(const TableLog *log)
{
    return log->rows;
}

bool table_log_append(TableLog *log, const Table *rows, GError **error)
{
    g_autoptr(Table) ordered = table_new(log->columns);
    g_autoptr(GString) csv = g_string_new(NULL);
    for (size_t row = 0; row < table_row_count(rows); row++) {
        table_copy_row(ordered, rows, row);
        table_append_csv_row(ordered, row, csv);
    }
    if (!append_text(log, csv, error))
        return false;
    for (size_t row = 0; row < table_row_count(ordered); row++)
        table_copy_row(log->rows, ordered, row);
    return true;
}
