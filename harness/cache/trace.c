#include "cache/trace.h"

#include "base/files.h"
#include "cache/record.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 1 << 17,
    BATCH_LENGTH = 1024,
    REGISTER_BYTES = 32,      /* the widest that Valgrind knows */
    LONGEST_RECORD = 32,      /* as lackey writes them */
    LACKEY_LEAST_DIGITS = 8,  /* likewise */
    LACKEY_STACK_DIGITS = 10, /* where Valgrind puts a 64-bit stack */
    QUOTED_BYTES = 40,
};

typedef struct {
    const TraceRequest *request;
    const char *name;
    TraceSink sink;
    void *data;
    gzFile file;
    off_t file_bytes; /* 0 for a pipe */

    TraceFormat format;
    bool is_valgrind_log; /* so the program's own output may be in it */
    guint64 line;         /* the number of the one being read */
    guint64 skipped, first_skipped;
    size_t batched;
    MemoryAccess batch[BATCH_LENGTH];

    const char *next, *limit; /* what is read but not parsed. There is an LF at the limit */
    bool is_at_end;
    char buffer[BUFFER_BYTES + 2 * sizeof(CacheBytes)];
} Reader;

static const struct {
    const char *name, *labels, *shape;
} FORMATS[] = {
    [FORMAT_LACKEY] = {"lackey", "I, L, S or M", "' L 0401ab70,8'"},
    [FORMAT_DIN] = {"din", "0 (read), 1 (write) or 2 (fetch)", "'0 401ab70'"},
    [FORMAT_EXTENDED_DIN] = {"extended din", "r, w or i", "'r 401ab70 8'"},
};

/* Files that are no trace as they stand, by their first bytes. */
static const struct {
    const char *magic, *what, *decoder;
} WRAPPINGS[] = {
    {"\xFF\xFE", "UTF-16", "iconv -f UTF-16 -t UTF-8"}, {"\xFE\xFF", "UTF-16", "iconv -f UTF-16 -t UTF-8"},
    {"\xFD\x37zXZ", "compressed with xz", "xz -dc"},    {"\x28\xB5\x2F\xFD", "compressed with zstd", "zstd -dc"},
    {"BZh", "compressed with bzip2", "bzip2 -dc"},      {"\x1F\x9D", "packed with compress", "gzip -dc"},
    {"PK\x03\x04", "a zip archive", "unzip -p"},
};

static void flush(Reader *reader)
{
    reader->sink(reader->data, reader->batch, reader->batched);
    reader->batched = 0;
}

CACHE_INLINE void limit_size(const Reader *reader, TraceFormat format, MemoryAccess *access)
{
    if (format == FORMAT_LACKEY && G_UNLIKELY(access->bytes > REGISTER_BYTES) && reader->request->lackey_limit_bytes)
        access->bytes = MIN(access->bytes, MAX(reader->request->lackey_limit_bytes, REGISTER_BYTES));
}

/* The line after the one that ends at `end`. */
CACHE_INLINE const char *line_after(const char *end)
{
    return G_UNLIKELY(*end == '\r') && end[1] == '\n' ? end + 2 : end + 1;
}

/* Takes records until the batch is full, the buffer runs out or a line is something else. */
CACHE_INLINE void take_records_as(Reader *reader, TraceFormat format)
{
    const char *text = reader->next, *const last = reader->limit - 1;
    MemoryAccess *const first = &reader->batch[reader->batched], *access = first;
    for (; access < reader->batch + BATCH_LENGTH; access++) {
        unsigned length;
        if (format == FORMAT_LACKEY && text + LONGEST_RECORD < last &&
            ((length = record_parse_usual_lackey(text, LACKEY_LEAST_DIGITS, access)) ||
             (length = record_parse_usual_lackey(text, LACKEY_STACK_DIGITS, access)))) {
            text += length;
            continue;
        }
        const char *end = record_end(text);
        if (end >= last || record_parse(format, text, end, access) != RECORD_GOOD)
            break;
        limit_size(reader, format, access);
        text = line_after(end);
    }
    reader->next = text;
    reader->line += (size_t)(access - first);
    reader->batched += (size_t)(access - first);
}

/* Apart from its caller, whose variables would crowd the loop out of the registers. */
G_GNUC_NO_INLINE static void take_records(Reader *reader)
{
    if (reader->format == FORMAT_LACKEY)
        take_records_as(reader, FORMAT_LACKEY);
    else if (reader->format == FORMAT_DIN)
        take_records_as(reader, FORMAT_DIN);
    else if (reader->format == FORMAT_EXTENDED_DIN)
        take_records_as(reader, FORMAT_EXTENDED_DIN);
}

static RecordStatus parse(TraceFormat format, const char *text, const char *end, MemoryAccess *access)
{
    return record_parse(format, text, end, access);
}

/* Tries the trace's format, or each if it has none yet. `nearest` is the one that got furthest. */
static RecordStatus take_record(Reader *reader, const char *text, const char *end, TraceFormat *nearest)
{
    const TraceFormat known = reader->format            ? reader->format
                              : reader->is_valgrind_log ? FORMAT_LACKEY
                                                        : FORMAT_UNKNOWN;
    MemoryAccess *access = &reader->batch[reader->batched];
    RecordStatus best = RECORD_BAD_LABEL;
    *nearest = known;
    for (TraceFormat format = FORMAT_LACKEY; format <= FORMAT_EXTENDED_DIN; format++) {
        const RecordStatus status = !known || format == known ? parse(format, text, end, access) : RECORD_BAD_LABEL;
        if (status > best) {
            best = status;
            *nearest = format;
        }
    }
    if (best == RECORD_GOOD) {
        reader->format = *nearest;
        limit_size(reader, reader->format, access);
        reader->batched++;
    }
    return best;
}

static bool starts_like_lackey(const char *text)
{
    return memcmp(text, "I  ", 3) == 0 || (text[0] == ' ' && text[1] && strchr("LSM", text[1]) && text[2] == ' ');
}

/* A program's output that lacks a newline runs straight into the next record. */
static bool take_record_after_output(Reader *reader, const char *text, const char *end)
{
    guint64 address;
    TraceFormat nearest;
    for (const char *at = end - MIN(end - text - 1, LONGEST_RECORD); at + 3 < end; at++)
        if (starts_like_lackey(at) && record_digits(at + 3, &address) >= LACKEY_LEAST_DIGITS)
            return take_record(reader, at, end, &nearest) == RECORD_GOOD;
    return false;
}

static char *describe(RecordStatus status, TraceFormat format)
{
    if (!format)
        return g_strdup(
            "is not a record of lackey (' L 0401ab70,8'), din ('0 401ab70') or extended din ('r 401ab70 8')");
    g_autofree char *lack =
        status == RECORD_BAD_LABEL     ? g_strdup_printf("does not start with %s", FORMATS[format].labels)
        : status == RECORD_BAD_ADDRESS ? g_strdup("has no address of 1 to 16 hexadecimal digits")
        : status == RECORD_BAD_SIZE    ? g_strdup_printf("does not end in a size of 1 to %d bytes", RECORD_MAX_BYTES)
                                       : g_strdup("runs past the end of the address space");
    return g_strdup_printf("%s (%s records are like %s)", lack, FORMATS[format].name, FORMATS[format].shape);
}

static bool fail_line(const Reader *reader, const char *text, const char *end, const char *what, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WRAPPINGS) && reader->line == 1; i++)
        if (g_str_has_prefix(text, WRAPPINGS[i].magic))
            return fail_input(error, "%s:1: the file is %s; pipe it in: %s FILE | cachetrial simulate -", reader->name,
                              WRAPPINGS[i].what, WRAPPINGS[i].decoder);
    if (memchr(text, '\0', (size_t)(end - text)))
        return fail_input(error, "%s:%" PRIu64 ": NUL bytes, as in binary data or UTF-16; give a trace in plain text",
                          reader->name, reader->line);
    g_autofree char *start = g_strndup(text, (size_t)MIN(end - text, QUOTED_BYTES)), *quoted = g_strescape(start, "\"");
    return fail_input(error, "%s:%" PRIu64 ": '%s%s' %s; mend the line, or give --skip-bad-lines", reader->name,
                      reader->line, quoted, end - text > QUOTED_BYTES ? "..." : "", what);
}

/* Any line, slowly. */
static bool take_line(Reader *reader, const char *text, const char *end, GError **error)
{
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += 3;
    const char *start = record_skip_blanks(text);
    TraceFormat nearest;
    const RecordStatus status = take_record(reader, text, end, &nearest);
    if (status == RECORD_GOOD || start == end)
        return true;
    if (*start && strchr("=-*", *start) && start[1] == *start && g_ascii_isdigit(start[2])) {
        reader->is_valgrind_log = true;
        return true;
    }
    const bool may_be_output = reader->is_valgrind_log && nearest == FORMAT_LACKEY;
    const bool has_record =
        (may_be_output || reader->request->skips_bad_lines) && take_record_after_output(reader, text, end);
    if (*start == '#')
        return true;
    if (has_record || reader->request->skips_bad_lines || (may_be_output && !starts_like_lackey(text))) {
        if (!reader->skipped++)
            reader->first_skipped = reader->line;
        return true;
    }
    g_autofree char *what = end == reader->limit && reader->format
                                ? g_strdup("is cut off, or no record, at the end of the trace")
                                : describe(status, nearest);
    return fail_line(reader, text, end, what, error);
}

/* Keeps what is not parsed yet, and reads on after it. */
static bool refill(Reader *reader, GError **error)
{
    size_t kept = (size_t)(reader->limit - reader->next);
    if (kept == BUFFER_BYTES) {
        if (!reader->is_valgrind_log && !reader->request->skips_bad_lines)
            return fail_line(reader, reader->next, reader->limit, "is far too long for a record", error);
        /* Only its end can hold a record. The mark keeps what is left from passing for one. */
        kept = 2 * LONGEST_RECORD;
        reader->buffer[BUFFER_BYTES - kept] = '?';
    }
    memmove(reader->buffer, reader->limit - kept, kept);
    const int count = gzread(reader->file, reader->buffer + kept, (unsigned)(BUFFER_BYTES - kept));
    const int cause = errno;
    int code;
    gzerror(reader->file, &code);
    if (code == Z_ERRNO)
        return fail_file(error, reader->name, "read", cause);
    if (count < 0 || (count == 0 && code != Z_OK))
        return fail_input(error, "%s:%" PRIu64 ": the gzip data is %s; copy or record the trace again", reader->name,
                          reader->line, code == Z_BUF_ERROR ? "cut off" : "damaged");
    kept += (size_t)count;
    reader->buffer[kept] = '\n';
    reader->next = reader->buffer;
    reader->limit = reader->buffer + kept;
    reader->is_at_end = count == 0;
    if (reader->file_bytes)
        progress_update(reader->request->progress, reader->name,
                        MIN(1, (double)gzoffset(reader->file) / (double)reader->file_bytes));
    return true;
}

static bool take_lines(Reader *reader, GError **error)
{
    while (reader->next < reader->limit || !reader->is_at_end) {
        take_records(reader);
        if (reader->batched == BATCH_LENGTH) {
            flush(reader);
            continue;
        }
        /* A CR in the last byte may be half of a CRLF. */
        const char *end = record_end(reader->next);
        if (end + 1 >= reader->limit && !reader->is_at_end) {
            if (!refill(reader, error))
                return false;
            continue;
        }
        if (!take_line(reader, reader->next, end, error))
            return false;
        reader->next = MIN(line_after(end), reader->limit);
        reader->line++;
    }
    flush(reader);
    return true;
}

static bool open_trace(Reader *reader, GError **error)
{
    const bool is_stdin = strcmp(reader->request->path, "-") == 0;
    reader->name = is_stdin ? "(standard input)" : reader->request->path;
    const int descriptor =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(reader->name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_file(error, reader->name, "read", errno);
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        reader->file_bytes = status.st_size;
    reader->file = gzdopen(descriptor, "rb");
    if (!reader->file) {
        close(descriptor);
        return fail_file(error, reader->name, "read", ENOMEM);
    }
    return true;
}

bool trace_read(const TraceRequest *request, TraceSink sink, void *data, GError **error)
{
    g_autofree Reader *reader = g_new0(Reader, 1);
    reader->request = request;
    reader->sink = sink;
    reader->data = data;
    reader->line = 1;
    reader->buffer[0] = '\n';
    reader->next = reader->limit = reader->buffer;
    if (!open_trace(reader, error))
        return false;
    const bool is_read = take_lines(reader, error);
    gzclose(reader->file);
    if (!is_read)
        return false;
    if (!reader->format)
        return fail_input(error,
                          "%s: no accesses; record some with valgrind --tool=lackey --trace-mem=yes --log-file=TRACE",
                          reader->name);
    if (reader->skipped)
        progress_note(request->progress, "%s:%" PRIu64 ": skipped text that is no record, on %" PRIu64 " line%s in all",
                      reader->name, reader->first_skipped, reader->skipped, reader->skipped == 1 ? "" : "s");
    return true;
}
