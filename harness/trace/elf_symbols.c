#include "trace/elf_symbols.h"

#include <stddef.h>

void elf_for_symbols(Elf *elf, ElfSymbolVisitor *visit, void *data)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        Elf_Data *table =
            gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 1; table && gelf_getsym(table, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name)
                visit(name, &symbol, data);
        }
    }
}
