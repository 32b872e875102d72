/* What OP_SYSTEM does. Files live in our memory: one is read from the disk when first opened, and none is written. */
#include "base/files.h"
#include "runtime/vliw/include/vliw_system.h"
#include "vliw/simulator/processor.h"

#include <stdio.h>

enum { MOST_FILE_BYTES = 256 << 20, MOST_FILES = 4096, FIRST_FREE_FILE = 3 };

static const uint32_t REFUSED = UINT32_MAX;

/* The bytes from `address` to the end of the data or the stack. */
static uint32_t bytes_from(const Processor *cpu, uint32_t address)
{
    return processor_has_address(cpu, address) ? (address < STACK_ADDRESS ? cpu->heap_end : MEMORY_BYTES) - address : 0;
}

static bool check_buffer(Processor *cpu, uint32_t bundle, const char *verb, uint32_t address, size_t bytes)
{
    return bytes <= bytes_from(cpu, address) ||
           processor_fail_access(cpu, bundle, verb, address + bytes_from(cpu, address));
}

static uint32_t copy_arguments(Processor *cpu, uint32_t address, uint32_t bytes)
{
    g_autoptr(GString) block = g_string_new_len(PROGRAM_NAME, sizeof PROGRAM_NAME);
    for (const char *const *word = cpu->request->arguments; word && *word; word++)
        g_string_append_len(block, *word, (gssize)strlen(*word) + 1);
    if (bytes > 0)
        memcpy(cpu->memory + address, block->str, MIN(bytes, block->len));
    return (uint32_t)block->len;
}

static uint32_t grow(Processor *cpu, uint32_t bytes)
{
    const uint32_t start = cpu->heap_end;
    if (bytes > HEAP_LIMIT - start)
        return REFUSED;
    cpu->heap_end += (bytes + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT * HEAP_ALIGNMENT;
    return start;
}

static GString *read_from_disk(Processor *cpu, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, cpu->request->directory);
    if (g_str_equal(path, "/dev/null"))
        return g_string_new(NULL);
    size_t bytes = 0;
    g_autofree char *data = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                ? file_read(path, MOST_FILE_BYTES - cpu->file_bytes, &bytes, NULL)
                                : NULL;
    cpu->file_bytes += data ? bytes : 0;
    return data ? g_string_new_len(data, (gssize)bytes) : NULL;
}

static GString *find_file(Processor *cpu, const char *name, unsigned mode)
{
    GHashTable *written = cpu->simulation->files;
    GString *bytes = g_hash_table_lookup(written, name);
    if (!bytes)
        bytes = g_hash_table_lookup(cpu->read_files, name);
    if (!bytes) {
        if (g_hash_table_size(cpu->read_files) + g_hash_table_size(written) >= MOST_FILES)
            return NULL;
        bytes = mode & OPEN_TRUNCATE || g_hash_table_contains(cpu->read_files, name) ? NULL : read_from_disk(cpu, name);
        if (!bytes && !(mode & OPEN_CREATE))
            return NULL;
        bytes = bytes ? bytes : g_string_new(NULL);
        g_hash_table_insert(cpu->read_files, g_strdup(name), bytes);
    }
    void *key;
    if (mode & OPEN_WRITE && g_hash_table_steal_extended(cpu->read_files, name, &key, NULL))
        g_hash_table_insert(written, key, bytes);
    if (mode & OPEN_TRUNCATE) {
        cpu->file_bytes -= bytes->len;
        g_string_truncate(bytes, 0);
    }
    return bytes;
}

/* One name for all spellings of the path at `address`; NULL if there is no path. */
static char *name_at(const Processor *cpu, uint32_t address)
{
    if (bytes_from(cpu, address) == 0 || !cpu->memory[address] ||
        !memchr(cpu->memory + address, '\0', bytes_from(cpu, address)))
        return NULL;
    g_autofree char *path = g_canonicalize_filename((const char *)cpu->memory + address, cpu->request->directory);
    g_autofree char *here = g_canonicalize_filename(".", cpu->request->directory);
    const size_t length = strlen(here);
    return g_strdup(g_str_has_prefix(path, here) && path[length] == '/' ? path + length + 1 : path);
}

static uint32_t remove_file(Processor *cpu, uint32_t address)
{
    g_autofree char *name = name_at(cpu, address);
    void *key, *bytes;
    if (!name || cpu->removed->len >= MOST_FILES || !find_file(cpu, name, OPEN_WRITE) ||
        !g_hash_table_steal_extended(cpu->simulation->files, name, &key, &bytes))
        return REFUSED;
    g_ptr_array_add(cpu->removed, bytes);
    g_hash_table_insert(cpu->read_files, key, NULL);
    return 0;
}

static uint32_t open_file(Processor *cpu, uint32_t address, unsigned mode)
{
    uint32_t descriptor = FIRST_FREE_FILE;
    while (descriptor < OPEN_FILES && cpu->files[descriptor].bytes)
        descriptor++;
    g_autofree char *name = name_at(cpu, address);
    if (descriptor == OPEN_FILES || !name)
        return REFUSED;
    cpu->files[descriptor] = (OpenFile){find_file(cpu, name, mode), 0, mode};
    return cpu->files[descriptor].bytes ? descriptor : REFUSED;
}

static uint32_t read_file(Processor *cpu, uint32_t bundle, OpenFile *file, uint32_t address, size_t bytes)
{
    bytes = MIN(bytes, file->bytes->len - MIN(file->position, file->bytes->len));
    if (bytes > 0 && check_buffer(cpu, bundle, "writes", address, bytes))
        memcpy(cpu->memory + address, file->bytes->str + file->position, bytes);
    file->position += bytes;
    return (uint32_t)bytes;
}

static uint32_t write_file(Processor *cpu, uint32_t bundle, OpenFile *file, uint32_t address, size_t bytes)
{
    if (!(file->mode & OPEN_WRITE) || bytes == 0 || !check_buffer(cpu, bundle, "reads", address, bytes))
        return bytes == 0 ? 0 : REFUSED;
    const size_t length = file->bytes->len, start = file->mode & OPEN_APPEND ? length : file->position;
    if (start + bytes > length) {
        if ((cpu->file_bytes += start + bytes - length) > MOST_FILE_BYTES) {
            processor_fail(cpu, bundle, "the program's files and output pass %d MiB; give it a smaller input",
                           MOST_FILE_BYTES >> 20);
            return REFUSED;
        }
        memset(g_string_set_size(file->bytes, start + bytes)->str + length, 0, start + bytes - length);
    }
    memcpy(file->bytes->str + start, cpu->memory + address, bytes);
    file->position = start + bytes;
    return (uint32_t)bytes;
}

static uint32_t seek_file(OpenFile *file, int32_t offset, uint32_t whence)
{
    const size_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file->position : file->bytes->len;
    const int64_t position = (int64_t)from + offset;
    if (whence > SEEK_END || position < 0 || position > INT32_MAX)
        return REFUSED;
    file->position = (size_t)position;
    return (uint32_t)position;
}

static uint32_t use_file(Processor *cpu, uint32_t bundle, const uint32_t *arguments)
{
    OpenFile *file = &cpu->files[arguments[1] % OPEN_FILES];
    if (arguments[1] >= OPEN_FILES || !file->bytes)
        return REFUSED;
    switch (arguments[0]) {
    case SERVICE_READ:
        return read_file(cpu, bundle, file, arguments[2], arguments[3]);
    case SERVICE_WRITE:
        return write_file(cpu, bundle, file, arguments[2], arguments[3]);
    case SERVICE_SEEK:
        return seek_file(file, (int32_t)arguments[2], arguments[3]);
    default:
        file->bytes = NULL;
        return 0;
    }
}

static void fail_abort(Processor *cpu, uint32_t bundle)
{
    g_autofree char *said = g_strchomp(g_utf8_make_valid(cpu->simulation->err->str, -1));
    const char *last_line = strrchr(said, '\n') ? strrchr(said, '\n') + 1 : said;
    processor_fail(cpu, bundle, "the program aborts%s%.300s%s; mend it, or check its arguments",
                   *said ? " after saying \"" : "", last_line, *said ? "\"" : "");
}

bool processor_serve(Processor *cpu, uint32_t bundle)
{
    uint32_t *arguments = &cpu->registers[REGISTER_ARGUMENT], answer = REFUSED;
    switch (arguments[0]) {
    case SERVICE_EXIT:
        cpu->simulation->status = (uint8_t)arguments[1];
        processor_stop_counting(cpu, bundle);
        return false;
    case SERVICE_ABORT:
        fail_abort(cpu, bundle);
        break;
    case SERVICE_FLOATING:
        processor_fail(cpu, bundle,
                       "the program uses floating point, which the model does not have; use integers or fixed point");
        cpu->error->code = ERROR_INPUT;
        break;
    case SERVICE_ARGUMENTS:
        if (check_buffer(cpu, bundle, "writes", arguments[1], arguments[2]))
            answer = copy_arguments(cpu, arguments[1], arguments[2]);
        break;
    case SERVICE_GROW:
        answer = grow(cpu, arguments[1]);
        break;
    case SERVICE_OPEN:
        answer = open_file(cpu, arguments[1], arguments[2]);
        break;
    case SERVICE_REMOVE:
        answer = remove_file(cpu, arguments[1]);
        break;
    case SERVICE_CLOSE:
    case SERVICE_READ:
    case SERVICE_WRITE:
    case SERVICE_SEEK:
        answer = use_file(cpu, bundle, arguments);
        break;
    case SERVICE_MEASURE:
        (arguments[1] ? processor_start_counting : processor_stop_counting)(cpu, bundle);
        answer = 0;
        break;
    default:
        break;
    }
    arguments[0] = answer;
    return !cpu->error;
}
