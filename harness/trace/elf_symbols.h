/* The symbol table of an object or an executable. */
#pragma once

#include <gelf.h>

typedef void ElfSymbolVisitor(const char *name, const GElf_Sym *symbol, void *data);

/* A file that is not ELF has none. */
void elf_for_symbols(Elf *elf, ElfSymbolVisitor *visit, void *data);
