/* Buffered streams. Large transfers go past the buffer. */
#include "library.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_LINE_BYTES = 128 };

static unsigned char buffers[3][BUFSIZ];
static FILE input = {0, buffers[0], .capacity = BUFSIZ};
static FILE output = {1, buffers[1], .capacity = BUFSIZ};
static FILE errors = {2, buffers[2], .capacity = BUFSIZ, .is_unbuffered = true, .older = &output};
static FILE *newest = &errors;

FILE *const stdin = &input, *const stdout = &output, *const stderr = &errors;

static bool write_out(FILE *stream, const void *data, size_t bytes)
{
    const bool is_written = __vliw_system(SERVICE_WRITE, stream->descriptor, word_of(data), (int)bytes) == (int)bytes;
    stream->has_failed |= !is_written;
    return is_written;
}

int fflush(FILE *stream)
{
    int status = 0;
    for (FILE *open = stream ? NULL : newest; open; open = open->older)
        status |= fflush(open);
    if (!stream || stream->written == 0)
        return status;
    const size_t bytes = stream->written;
    stream->written = 0;
    return write_out(stream, stream->buffer, bytes) ? 0 : EOF;
}

static int open_as(const char *path, const char *mode)
{
    return __open_file(path, *mode == 'w'        ? OPEN_WRITE | OPEN_CREATE | OPEN_TRUNCATE
                             : *mode == 'a'      ? OPEN_WRITE | OPEN_CREATE | OPEN_APPEND
                             : strchr(mode, '+') ? OPEN_WRITE
                                                 : 0);
}

static FILE *stream_of(int descriptor)
{
    FILE *stream = descriptor < 0 ? NULL : malloc(sizeof *stream + BUFSIZ);
    if (!stream)
        return NULL;
    *stream = (FILE){descriptor, (unsigned char *)(stream + 1), .capacity = BUFSIZ, .older = newest};
    return newest = stream;
}

FILE *fopen(const char *restrict path, const char *restrict mode)
{
    return stream_of(open_as(path, mode));
}

FILE *fdopen(int descriptor, const char *mode)
{
    (void)mode;
    return stream_of(descriptor);
}

/* Without a path only the mode would change, and text is the same as binary. */
FILE *freopen(const char *restrict path, const char *restrict mode, FILE *restrict stream)
{
    if (!path)
        return stream;
    fflush(stream);
    __close_file(stream->descriptor);
    *stream = (FILE){open_as(path, mode), stream->buffer, .capacity = BUFSIZ, .older = stream->older};
    return stream->descriptor < 0 ? NULL : stream;
}

int fclose(FILE *stream)
{
    const int status = fflush(stream);
    __close_file(stream->descriptor);
    if (stream == stdin || stream == stdout || stream == stderr)
        return status;
    FILE **link = &newest;
    while (*link != stream)
        link = &(*link)->older;
    *link = stream->older;
    free(stream);
    return status;
}

int setvbuf(FILE *restrict stream, char *restrict buffer, int mode, size_t bytes)
{
    (void)buffer, (void)bytes;
    stream->is_unbuffered = mode == _IONBF;
    return 0;
}

void setbuf(FILE *restrict stream, char *restrict buffer)
{
    setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ);
}

int fseek(FILE *stream, long offset, int whence)
{
    offset -= whence == SEEK_CUR ? (long)(stream->end - stream->next) : 0;
    if (fflush(stream) != 0 || __vliw_system(SERVICE_SEEK, stream->descriptor, (int)offset, whence) < 0)
        return -1;
    stream->next = stream->end = 0;
    stream->is_at_end = false;
    return 0;
}

long ftell(FILE *stream)
{
    fflush(stream);
    return __vliw_system(SERVICE_SEEK, stream->descriptor, 0, SEEK_CUR) - (long)(stream->end - stream->next);
}

void rewind(FILE *stream)
{
    fseek(stream, 0, SEEK_SET);
    clearerr(stream);
}

int fileno(FILE *stream)
{
    return stream->descriptor;
}

int feof(FILE *stream)
{
    return stream->is_at_end;
}

int ferror(FILE *stream)
{
    return stream->has_failed;
}

void clearerr(FILE *stream)
{
    stream->is_at_end = stream->has_failed = false;
}

static size_t read_in(FILE *stream, void *to, size_t bytes)
{
    fflush(stream);
    const int count = stream->descriptor == NO_DESCRIPTOR
                          ? 0
                          : __vliw_system(SERVICE_READ, stream->descriptor, word_of(to), (int)bytes);
    stream->is_at_end |= count == 0;
    stream->has_failed |= count < 0;
    return count > 0 ? (size_t)count : 0;
}

/* Leaves the first byte for ungetc. */
static bool refill(FILE *stream)
{
    const size_t count = read_in(stream, stream->buffer + 1, stream->capacity - 1);
    if (count > 0) {
        stream->next = 1;
        stream->end = 1 + count;
    }
    return count > 0;
}

size_t fread(void *restrict to, size_t size, size_t count, FILE *restrict stream)
{
    const size_t bytes = size * count;
    size_t done = 0;
    for (size_t part = 1; done < bytes && part > 0; done += part) {
        if (stream->next == stream->end && bytes - done >= stream->capacity) {
            part = read_in(stream, (char *)to + done, bytes - done);
            continue;
        }
        part = stream->next < stream->end || refill(stream) ? stream->end - stream->next : 0;
        part = part < bytes - done ? part : bytes - done;
        memcpy((char *)to + done, stream->buffer + stream->next, part);
        stream->next += part;
    }
    return size == 0 ? 0 : done == bytes ? count : done / size;
}

int fgetc(FILE *stream)
{
    return stream->next < stream->end || refill(stream) ? stream->buffer[stream->next++] : EOF;
}

int getc(FILE *stream)
{
    return fgetc(stream);
}

int getchar(void)
{
    return fgetc(stdin);
}

int ungetc(int c, FILE *stream)
{
    if (c == EOF || (stream->next == 0 && stream->end > 0))
        return EOF;
    if (stream->next == 0)
        stream->next = stream->end = 1;
    /* sscanf's text is not ours to write, and gets back only what it had. */
    if (stream->buffer[--stream->next] != (unsigned char)c)
        stream->buffer[stream->next] = (unsigned char)c;
    stream->is_at_end = false;
    return (unsigned char)c;
}

char *fgets(char *restrict line, int bytes, FILE *restrict stream)
{
    int length = 0;
    for (int c = 0; c != '\n' && length + 1 < bytes && (c = fgetc(stream)) != EOF;)
        line[length++] = (char)c;
    if (length == 0 && bytes != 1)
        return NULL;
    line[length] = '\0';
    return line;
}

ssize_t getline(char **restrict line, size_t *restrict capacity, FILE *restrict stream)
{
    size_t length = 0;
    for (int c = 0; c != '\n' && (c = fgetc(stream)) != EOF;) {
        if (!*line || length + 2 > *capacity) {
            char *longer = realloc(*line, 2 * length + LEAST_LINE_BYTES);
            if (!longer)
                return -1;
            *line = longer;
            *capacity = 2 * length + LEAST_LINE_BYTES;
        }
        (*line)[length++] = (char)c;
        (*line)[length] = '\0';
    }
    return length > 0 ? (ssize_t)length : -1;
}

size_t fwrite(const void *restrict from, size_t size, size_t count, FILE *restrict stream)
{
    size_t bytes = size * count;
    if (stream->descriptor == NO_DESCRIPTOR) {
        bytes = bytes < stream->capacity - stream->written ? bytes : stream->capacity - stream->written;
    } else if (stream->is_unbuffered || bytes > stream->capacity - stream->written) {
        if (fflush(stream) != 0)
            return 0;
        if (stream->is_unbuffered || bytes >= stream->capacity)
            return write_out(stream, from, bytes) ? count : 0;
    }
    __flush_at_exit = fflush;
    memcpy(stream->buffer + stream->written, from, bytes);
    stream->written += bytes;
    return size == 0 ? 0 : count;
}

int fputc(int c, FILE *stream)
{
    const unsigned char byte = (unsigned char)c;
    if (stream->written > 0 && stream->written < stream->capacity)
        return stream->buffer[stream->written++] = byte;
    return fwrite(&byte, 1, 1, stream) == 1 ? byte : EOF;
}

int putc(int c, FILE *stream)
{
    return fputc(c, stream);
}

int putchar(int c)
{
    return fputc(c, stdout);
}

int fputs(const char *restrict text, FILE *restrict stream)
{
    const size_t length = strlen(text);
    return fwrite(text, 1, length, stream) == length ? 1 : EOF;
}

int puts(const char *text)
{
    return fputs(text, stdout) == EOF ? EOF : putchar('\n');
}

void perror(const char *prefix)
{
    const bool has_prefix = prefix && *prefix;
    fprintf(stderr, "%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "", strerror(errno));
}
