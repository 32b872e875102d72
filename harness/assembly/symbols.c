/* The symbols that a file defines, and the places that name them. */
#include "assembly/reader.h"

#include <string.h>

static bool is_name_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '.' || c == '$' || (guchar)c >= 0x80;
}

static const char *name_end(const char *c)
{
    if (*c == '"') {
        const char *close = strchr(c + 1, '"');
        return close ? close + 1 : c + strlen(c);
    }
    while (is_name_letter(*c))
        c++;
    return c;
}

/* AArch64's registers and conditions look like symbols, which can only stand in a few places. */
static const char *aarch64_symbols(const AsmLine *line)
{
    const char *operands = line->operands, *colon = strrchr(operands, ':'), *comma = strrchr(operands, ',');
    if (colon)
        return colon + 1;
    const bool is_literal = g_str_has_prefix(line->name, "ldr") && !strchr(operands, '[');
    if (line->flow == FLOW_CALL || line->flow == FLOW_JUMP || line->flow == FLOW_BRANCH || is_literal ||
        NAME_IN(line->name, "adr", "adrp", ".tlsdesccall"))
        return comma ? comma + 1 : operands;
    const char *label = strstr(operands, ".L");
    return label ? label : "";
}

static const char *symbols_start(Isa isa, const AsmLine *line)
{
    switch (line->kind) {
    case ASM_INSTRUCTION:
        return isa == ISA_AARCH64 ? aarch64_symbols(line) : line->operands;
    case ASM_DATA:
        return line->operands[0] == '"' && NAME_IN(line->name, ".string", ".ascii", ".asciz", ".base64")
                   ? ""
                   : line->operands;
    case ASM_CFI:
        return NAME_IN(line->name, ".cfi_personality", ".cfi_lsda") ? line->operands : "";
    case ASM_DECLARATION:
        return NAME_IN(line->name, ".file", ".ident", ".cfi_sections") ? "" : line->operands;
    case ASM_OTHER:
        return line->operands;
    default:
        return "";
    }
}

bool assembly_next_symbol(const Assembly *assembly, const AsmLine *line, AsmWord *word)
{
    const char *c = word->start ? word->start + word->length : symbols_start(assembly->isa, line);
    while (*c) {
        if (*c == '{') {
            c += strcspn(c, "}");
        } else if (*c == '%' || *c == '@' || g_ascii_isdigit(*c)) {
            c = c[1] == '"' ? c + 1 : name_end(c + 1);
        } else if (*c == '"' || (is_name_letter(*c) && (*c != '$' || (c > line->operands && c[-1] == '(')))) {
            *word = (AsmWord){c, (size_t)(name_end(c) - c)};
            return true;
        } else {
            c++;
        }
    }
    return false;
}

char *assembly_first_symbol(const Assembly *assembly, const AsmLine *line)
{
    AsmWord word = {0};
    return assembly_next_symbol(assembly, line, &word) ? g_strndup(word.start, word.length) : NULL;
}

unsigned assembly_find(const Assembly *assembly, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(assembly->symbol_numbers, name)) - 1;
}

unsigned assembly_find_word(const Assembly *assembly, AsmWord word)
{
    if (!word.start[word.length])
        return assembly_find(assembly, word.start);
    g_autofree char *name = g_strndup(word.start, word.length);
    return assembly_find(assembly, name);
}

static const char *defined_name(Assembly *assembly, const AsmLine *line)
{
    AsmWord word = {0};
    if (line->kind == ASM_LABEL)
        return g_ascii_isdigit(line->name[0]) ? NULL : line->name;
    if (line->kind != ASM_DECLARATION || !NAME_IN(line->name, ".set", ".equ", ".comm", ".lcomm", ".largecomm") ||
        !assembly_next_symbol(assembly, line, &word))
        return NULL;
    return g_string_chunk_insert_len(assembly->strings, word.start, (gssize)word.length);
}

static void declare(Assembly *assembly, const AsmLine *line)
{
    AsmWord word = {0};
    const unsigned number = assembly_next_symbol(assembly, line, &word) ? assembly_find_word(assembly, word) : ASM_NONE;
    if (number == ASM_NONE)
        return;
    AsmSymbol *symbol = &assembly->symbols[number];
    if (NAME_IN(line->name, ".globl", ".global", ".weak", ".local"))
        symbol->is_global = !g_str_equal(line->name, ".local");
    else if (g_str_equal(line->name, ".type"))
        symbol->is_function = g_str_has_suffix(line->operands, "function");
}

void read_symbols(Assembly *assembly)
{
    GArray *symbols = g_array_new(false, false, sizeof(AsmSymbol));
    for (unsigned i = 0; i < assembly->line_count; i++) {
        const AsmLine *line = &assembly->lines[i];
        const char *name = defined_name(assembly, line);
        if (!name)
            continue;
        const bool is_common = line->kind != ASM_LABEL && NAME_IN(line->name, ".comm", ".largecomm");
        const AsmSymbol symbol = {.name = name, .line = i, .function = ASM_NONE, .is_global = is_common};
        g_array_append_val(symbols, symbol);
        g_hash_table_insert(assembly->symbol_numbers, (void *)(guintptr)name, GUINT_TO_POINTER(symbols->len));
    }
    assembly->symbol_count = symbols->len;
    assembly->symbols = assembly_keep(assembly, g_array_free(symbols, false));
    for (unsigned i = 0; i < assembly->line_count; i++)
        if (assembly->lines[i].kind == ASM_DECLARATION)
            declare(assembly, &assembly->lines[i]);
}
