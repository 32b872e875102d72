#include "vliw/machine.h"

#include "base/entries.h"
#include "base/files.h"
#include "base/resource.h"

#include <stddef.h>

enum { FILE_LIMIT_BYTES = 1 << 20, MOST_LATENCY = 32, MOST_CYCLES = 10000, MOST_BUFFER_BYTES = 4096 };
enum { LEAST_LINE_BYTES = 4, MOST_LINE_BYTES = 4096, MOST_CACHE_BYTES = 16 << 20 };

typedef enum { KEY_NAME, KEY_COUNT, KEY_CACHE } KeyKind;

typedef struct {
    const char *section, *name;
    KeyKind kind;
    size_t offset;
    unsigned least, most;
} Key;

#define KEY(section, name, kind, least, most) {section, #name, kind, offsetof(VliwMachine, name), least, most}

static const Key KEYS[] = {
    KEY("core", name, KEY_NAME, 0, 0),
    KEY("core", issue_width, KEY_COUNT, 1, VLIW_MOST_WIDTH),
    KEY("core", memory_units, KEY_COUNT, 1, VLIW_MOST_WIDTH),
    KEY("core", multiply_units, KEY_COUNT, 1, VLIW_MOST_WIDTH),
    KEY("core", branch_units, KEY_COUNT, 1, VLIW_MOST_WIDTH),
    KEY("core", registers, KEY_COUNT, VLIW_LEAST_REGISTERS, VLIW_MOST_REGISTERS),
    KEY("core", alu_latency, KEY_COUNT, 1, MOST_LATENCY),
    KEY("core", multiply_latency, KEY_COUNT, 1, MOST_LATENCY),
    KEY("core", load_latency, KEY_COUNT, 1, MOST_LATENCY),
    KEY("core", taken_branch_cycles, KEY_COUNT, 0, MOST_LATENCY),
    KEY("memory", data_cache, KEY_CACHE, 0, 0),
    KEY("memory", instruction_cache, KEY_CACHE, 0, 0),
    KEY("memory", miss_cycles, KEY_COUNT, 0, MOST_CYCLES),
    KEY("memory", write_buffer_bytes, KEY_COUNT, 0, MOST_BUFFER_BYTES),
    KEY("memory", write_cycles, KEY_COUNT, 0, MOST_CYCLES),
    KEY("memory", pending_loads, KEY_COUNT, 0, VLIW_MOST_PENDING_LOADS),
};

static const Key *find_key(const char *path, const IniEntry *entry, GError **error)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(entry->key, -1), " -", '_');
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Key *key = KEYS; key < KEYS + G_N_ELEMENTS(KEYS); key++) {
        const bool is_here = g_str_equal(key->section, entry->section);
        if (g_str_equal(key->name, name)) {
            if (is_here)
                return key;
            fail_at(error, path, entry->line, "%s is in the wrong section; put it under [%s]", key->name, key->section);
            return NULL;
        }
        if (is_here)
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", key->name);
    }
    if (known->len)
        fail_at(error, path, entry->line, "[%s] has no key '%s'; use %s", entry->section, entry->key, known->str);
    else
        fail_at(error, path, entry->line, "'%s' is no key of a machine; use those of [core] and [memory]", entry->key);
    return NULL;
}

static bool parse_cache(const char *text, CacheLevel *level)
{
    Caches caches;
    if (!strchr(text, ':') || !caches_parse(text, &caches, NULL) || caches.levels != 1 || caches.instruction.bytes)
        return false;
    *level = caches.data[0];
    return level->ways > 0 && level->bytes <= MOST_CACHE_BYTES && level->line_bytes >= LEAST_LINE_BYTES &&
           level->line_bytes <= MOST_LINE_BYTES;
}

static bool set_key(const char *path, const IniEntry *entry, const Key *key, VliwMachine *machine, GError **error)
{
    void *field = (char *)machine + key->offset;
    const size_t length = strlen(entry->value);
    const bool is_quoted = length >= 2 && strchr("\"'", *entry->value) && entry->value[length - 1] == *entry->value;
    g_autofree char *value = g_strndup(entry->value + is_quoted, length - (is_quoted ? 2 : 0));
    if (key->kind == KEY_NAME) {
        if (!*value || strlen(value) >= sizeof machine->name || !g_utf8_validate(value, -1, NULL))
            return fail_at(error, path, entry->line, "this name will not do; give 1 to %zu bytes of UTF-8",
                           sizeof machine->name - 1);
        g_strlcpy(machine->name, value, sizeof machine->name);
        return true;
    }
    if (key->kind == KEY_CACHE)
        return parse_cache(value, field) ||
               fail_at(error, path, entry->line,
                       "%s is '%s'; give size:ways:line like 32K:4:32, with at most %dM, a whole number of sets, and a "
                       "line that is a power of two from %d to %d",
                       key->name, value, MOST_CACHE_BYTES >> 20, LEAST_LINE_BYTES, MOST_LINE_BYTES);
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(value, 10, key->least, key->most, &count, NULL))
        return fail_at(error, path, entry->line, "%s is '%s'; give a whole number from %u to %u", key->name, value,
                       key->least, key->most);
    *(unsigned *)field = (unsigned)count;
    return true;
}

static bool parse(const char *path, const char *text, VliwMachine *machine, GError **error)
{
    g_autoptr(GArray) entries = ini_entries(path, text, error);
    if (!entries)
        return false;
    if (entries->len == 0)
        return fail_at(error, path, 1, "there are no keys; write [memory] and a line such as miss_cycles = 80");
    unsigned lines[G_N_ELEMENTS(KEYS)] = {0}, buffer_line = 1;
    for (guint i = 0; i < entries->len; i++) {
        const IniEntry *entry = &g_array_index(entries, IniEntry, i);
        const Key *key = find_key(path, entry, error);
        if (!key || !set_key(path, entry, key, machine, error))
            return false;
        if (lines[key - KEYS])
            return fail_at(error, path, entry->line, "%s is already on line %u; keep one of them", key->name,
                           lines[key - KEYS]);
        lines[key - KEYS] = entry->line;
        if (key->offset == offsetof(VliwMachine, data_cache) ||
            key->offset == offsetof(VliwMachine, write_buffer_bytes))
            buffer_line = entry->line;
    }
    return machine->write_buffer_bytes % machine->data_cache.line_bytes == 0 ||
           fail_at(
               error, path, buffer_line,
               "a write buffer of %u bytes holds no whole number of lines; make write_buffer_bytes a multiple of %u",
               machine->write_buffer_bytes, machine->data_cache.line_bytes);
}

VliwMachine vliw_machine_default(void)
{
    VliwMachine machine = {0};
    const bool is_sound = parse(VLIW_BUNDLED_MACHINE, resource_text(VLIW_BUNDLED_MACHINE), &machine, NULL);
    g_assert(is_sound);
    return machine;
}

bool vliw_machine_read(const char *path, VliwMachine *machine, GError **error)
{
    *machine = vliw_machine_default();
    if (!path)
        return true;
    g_strlcpy(machine->name, "Custom machine", sizeof machine->name);
    g_autofree char *text = file_read_text(path, FILE_LIMIT_BYTES, error);
    return text && parse(path, text, machine, error);
}

char *vliw_machine_describe(const VliwMachine *machine)
{
    g_autofree char *cache = caches_format(&(Caches){.data = {machine->data_cache}, .levels = 1});
    return g_strdup_printf("%s: %u operations a cycle, %u registers, data cache %s, %u cycles a miss", machine->name,
                           machine->issue_width, machine->registers, cache, machine->miss_cycles);
}
