#include "layout/binary.h"

#include <gelf.h>
#include <string.h>

typedef struct {
    guint64 address;
    const Elf_Data *data;
} Text;

struct Binary {
    GMappedFile *file;
    Elf *elf;
    Isa isa;
    GArray *texts;
    GHashTable *marks;
};

static void read_marks(Binary *binary, Elf_Data *table, const GElf_Shdr *header)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
        char *name = elf_strptr(binary->elf, header->sh_link, symbol.st_name);
        if (name && g_str_has_prefix(name, MARK_PREFIX))
            g_hash_table_insert(binary->marks, name + strlen(MARK_PREFIX), GSIZE_TO_POINTER(symbol.st_value));
    }
}

Binary *binary_open(const char *path, GError **error)
{
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        elf_version(EV_CURRENT);
        g_once_init_leave(&is_ready, true);
    }
    g_autoptr(Binary) binary = g_new0(Binary, 1);
    binary->texts = g_array_new(false, false, sizeof(Text));
    binary->marks = g_hash_table_new(g_str_hash, g_str_equal);
    if (!(binary->file = g_mapped_file_new(path, false, error)))
        return NULL;
    binary->elf = elf_memory(g_mapped_file_get_contents(binary->file), g_mapped_file_get_length(binary->file));
    GElf_Ehdr file;
    if (!gelf_getehdr(binary->elf, &file) || file.e_ident[EI_CLASS] != ELFCLASS64 ||
        (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64)) {
        fail_input(error, "only code for x86-64 and AArch64 can be laid out; check --cc and --cflags");
        return NULL;
    }
    binary->isa = file.e_machine == EM_X86_64 ? ISA_X86_64 : ISA_AARCH64;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
        if (data && header.sh_type == SHT_SYMTAB)
            read_marks(binary, data, &header);
        else if (data && header.sh_type == SHT_PROGBITS && header.sh_flags & SHF_EXECINSTR)
            g_array_append_vals(binary->texts, &(Text){header.sh_addr, data}, 1);
    }
    return g_steal_pointer(&binary);
}

void binary_free(Binary *binary)
{
    if (!binary)
        return;
    g_hash_table_unref(binary->marks);
    g_array_unref(binary->texts);
    elf_end(binary->elf);
    g_clear_pointer(&binary->file, g_mapped_file_unref);
    g_free(binary);
}

Isa binary_isa(const Binary *binary)
{
    return binary->isa;
}

size_t binary_text_bytes(const Binary *binary)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < binary->texts->len; i++)
        bytes += g_array_index(binary->texts, Text, i).data->d_size;
    return bytes;
}

bool binary_has_same_text(const Binary *binary, const Binary *other)
{
    bool is_same = binary->texts->len == other->texts->len;
    for (unsigned i = 0; is_same && i < binary->texts->len; i++) {
        const Text *one = &g_array_index(binary->texts, Text, i), *two = &g_array_index(other->texts, Text, i);
        is_same = one->address == two->address && one->data->d_size == two->data->d_size &&
                  memcmp(one->data->d_buf, two->data->d_buf, one->data->d_size) == 0;
    }
    return is_same;
}

guint64 binary_mark(const Binary *binary, const char *format, ...)
{
    char name[64];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(binary->marks, name));
}
