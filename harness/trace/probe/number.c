/* Sites get their numbers after linking, so that each unit's object can be cached whatever the others hold. */
#include "base/files.h"
#include "runtime/trace_protocol.h"
#include "trace/elf_symbols.h"
#include "trace/probe/traced.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_SITES = 1 << (32 - TAG_SHIFT) };

void traced_free(Traced *traced)
{
    if (!traced)
        return;
    unlink(traced->executable);
    g_free(traced->executable);
    g_array_unref(traced->sites);
    g_free(traced);
}

static int by_place(const void *a, const void *b)
{
    const guint64 left = ((const ProbeEntry *)a)->tag_end, right = ((const ProbeEntry *)b)->tag_end;
    return (left > right) - (left < right);
}

static GArray *read_entries(Elf *elf)
{
    GArray *entries = g_array_new(false, false, sizeof(ProbeEntry));
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || g_strcmp0(elf_strptr(elf, names, header.sh_name), PROBE_SECTION) != 0)
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        if (data)
            g_array_append_vals(entries, data->d_buf, (guint)(data->d_size / sizeof(ProbeEntry)));
    }
    g_array_sort(entries, by_place);
    return entries;
}

static guint32 tag_of(const ProbeSite *site, guint32 number)
{
    const bool is_plain = site->kind == SITE_ACCESS || (site->kind == SITE_CALL && site->bytes);
    return number << TAG_SHIFT | (is_plain ? site->bytes : TAG_SPECIAL);
}

/* An entry for code that the linker dropped points into no segment of code, or at a tag that is not blank. */
static void number_segment(Traced *traced, const GArray *entries, const GElf_Phdr *segment, char *file)
{
    for (unsigned i = 0; i < entries->len; i++) {
        const ProbeEntry *entry = &g_array_index(entries, ProbeEntry, i);
        const guint64 offset = entry->tag_end - sizeof(guint32) - segment->p_vaddr;
        guint32 tag = 1;
        if (offset < segment->p_filesz && segment->p_offset + offset >= sizeof(GElf_Ehdr))
            memcpy(&tag, file + segment->p_offset + offset, sizeof tag);
        if (tag != 0)
            continue;
        const ProbeSite site = {entry->tag_end - 1, entry->kind, entry->type, entry->bytes, entry->lanes};
        tag = tag_of(&site, traced->sites->len);
        memcpy(file + segment->p_offset + offset, &tag, sizeof tag);
        g_array_append_val(traced->sites, site);
    }
}

static void find_pen(const char *name, const GElf_Sym *symbol, void *offset)
{
    if (strcmp(name, "cachetrial_pen") == 0)
        *(guint64 *)offset = symbol->st_value;
}

static void number_file(Traced *traced, char *file, size_t bytes)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(file, bytes);
    g_autoptr(GArray) entries = read_entries(elf);
    elf_for_symbols(elf, find_pen, &traced->pen_offset);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_TLS)
            traced->thread_bytes = segment.p_memsz;
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_offset == 0 && segment.p_filesz)
            traced->header = segment.p_vaddr;
        traced->end = MAX(traced->end, segment.p_vaddr + segment.p_memsz);
        if (segment.p_flags & PF_X)
            number_segment(traced, entries, &segment, file);
    }
    elf_end(elf);
}

Traced *traced_number(const char *executable, GError **error)
{
    g_autoptr(Traced) traced = g_new0(Traced, 1);
    traced->executable = g_strdup(executable);
    traced->sites = g_array_new(false, false, sizeof(ProbeSite));
    while (traced->sites->len < FIRST_SITE)
        g_array_append_vals(traced->sites, &(ProbeSite){.kind = SITE_EVENT}, 1);

    const int descriptor = open(executable, O_RDWR | O_CLOEXEC);
    const size_t bytes = descriptor < 0 ? 0 : (size_t)lseek(descriptor, 0, SEEK_END);
    char *file = descriptor < 0 ? MAP_FAILED : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    const int code = errno;
    if (descriptor >= 0)
        close(descriptor);
    if (file == MAP_FAILED) {
        fail_file(error, executable, "write", code);
        return NULL;
    }
    number_file(traced, file, bytes);
    munmap(file, bytes);
    if (traced->sites->len < MOST_SITES)
        return g_steal_pointer(&traced);
    fail_input(error, "the program has over %d accessing instructions; link some of it as a library", MOST_SITES);
    return NULL;
}
