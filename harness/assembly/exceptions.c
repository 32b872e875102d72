/* The language-specific data area of the Itanium ABI: a header, the call sites, then actions and types. */
#include "assembly/exceptions.h"

#include "assembly/edit.h"
#include "assembly/reader.h"

#include <string.h>

enum { OMITTED = 0xff, PC_RELATIVE_INT32 = 0x1b, ULEB128 = 1 };

typedef struct {
    Assembly *assembly;
    unsigned at;
    bool is_lost;
} Scanner;

static bool is_at(const Scanner *scanner, AsmKind kind)
{
    return scanner->at < scanner->assembly->line_count && scanner->assembly->lines[scanner->at].kind == kind;
}

static const char *take(Scanner *scanner, AsmKind kind)
{
    scanner->is_lost |= !is_at(scanner, kind);
    if (scanner->is_lost)
        return "";
    const AsmLine *line = &scanner->assembly->lines[scanner->at++];
    return kind == ASM_LABEL ? line->name : line->operands;
}

/* The A of "A-B", or NULL if the datum is a number. */
static const char *take_minuend(Scanner *scanner)
{
    const char *text = take(scanner, ASM_DATA);
    return strchr(text, '-') ? g_string_chunk_insert_len(scanner->assembly->strings, text, (gssize)strcspn(text, "- "))
                             : NULL;
}

static void take_call_site(Scanner *scanner, unsigned function, GArray *sites)
{
    Assembly *assembly = scanner->assembly;
    AsmCallSite site = {.landing_pad = ASM_NONE};
    site.begin = take_minuend(scanner);
    site.end = take_minuend(scanner);
    const char *pad = take_minuend(scanner);
    site.action = take(scanner, ASM_DATA);
    site.landing_pad = pad ? assembly_find(assembly, pad) : ASM_NONE;
    AsmSymbol *symbol = site.landing_pad != ASM_NONE ? &assembly->symbols[site.landing_pad] : NULL;
    scanner->is_lost |= !site.begin || !site.end || (pad && (!symbol || symbol->function != function));
    if (symbol)
        symbol->is_needed = symbol->is_address_taken = true;
    g_array_append_val(sites, site);
}

static bool scan_table(Assembly *assembly, unsigned function, AsmExceptions *table)
{
    Scanner scanner = {assembly, table->first + 1, false};
    if (strtol(take(&scanner, ASM_DATA), NULL, 0) != OMITTED)
        return false;
    table->type_encoding = take(&scanner, ASM_DATA);
    if (strtol(table->type_encoding, NULL, 0) != OMITTED) {
        table->type_base = take_minuend(&scanner);
        scanner.is_lost |= !table->type_base;
        take(&scanner, ASM_LABEL);
    }
    take(&scanner, ASM_DATA);
    const char *end = take_minuend(&scanner);
    take(&scanner, ASM_LABEL);
    while (!scanner.is_lost && is_at(&scanner, ASM_DATA))
        take_call_site(&scanner, function, table->call_sites);
    if (g_strcmp0(take(&scanner, ASM_LABEL), end) != 0)
        return false;
    table->tail = scanner.at;
    while (is_at(&scanner, ASM_DATA) || is_at(&scanner, ASM_LABEL) || is_at(&scanner, ASM_ALIGN))
        scanner.at++;
    table->end = scanner.at;
    const unsigned base = table->type_base ? assembly_find(assembly, table->type_base) : ASM_NONE;
    const unsigned base_line = base != ASM_NONE ? assembly->symbols[base].line : 0;
    return !scanner.is_lost && (!table->type_base || (base_line >= table->tail && base_line < table->end));
}

/* The call sites are in the order of the code. False if their labels are not. */
static bool assign_call_sites(Assembly *assembly, const AsmFunction *function)
{
    const GArray *sites = function->exceptions.call_sites;
    unsigned next = 0, current = ASM_NONE;
    for (unsigned position = 0; position < function->lines->len; position++) {
        AsmLine *line = &assembly->lines[asm_function_line(function, position)];
        line->call_site = current;
        while (line->kind == ASM_LABEL) {
            if (current != ASM_NONE && g_str_equal(line->name, g_array_index(sites, AsmCallSite, current).end))
                current = ASM_NONE;
            if (current != ASM_NONE || next == sites->len ||
                !g_str_equal(line->name, g_array_index(sites, AsmCallSite, next).begin))
                break;
            current = next++;
        }
    }
    return next == sites->len && current == ASM_NONE;
}

void read_exceptions(Assembly *assembly, AsmFunction *function)
{
    for (unsigned position = 0; position < function->lines->len; position++) {
        const AsmLine *line = &assembly->lines[asm_function_line(function, position)];
        if (line->kind != ASM_CFI || !g_str_equal(line->name, ".cfi_lsda") || function->exceptions.call_sites)
            continue;
        g_autofree char *name = assembly_first_symbol(assembly, line);
        const unsigned symbol = name ? assembly_find(assembly, name) : ASM_NONE;
        AsmExceptions *table = &function->exceptions;
        table->first = symbol != ASM_NONE ? assembly->symbols[symbol].line : assembly->line_count;
        table->call_sites = g_array_new(false, false, sizeof(AsmCallSite));
        if (!scan_table(assembly, line->function, table) || !assign_call_sites(assembly, function)) {
            function_fix(function, "its exception table is unusual");
            g_clear_pointer(&table->call_sites, g_array_unref);
        }
    }
}

typedef struct {
    const Assembly *assembly;
    const AsmExceptions *table;
    const char *name;
} Copy;

/* Each copy of the tail needs labels of its own. */
static char *rename_tail_label(unsigned symbol, const void *data)
{
    const Copy *copy = data;
    const unsigned line = copy->assembly->symbols[symbol].line;
    return line >= copy->table->tail && line < copy->table->end ? g_strdup_printf("%s.at%u", copy->name, line) : NULL;
}

static void write_call_sites(const Assembly *assembly, const AsmExceptions *table, const ExceptionRegion *region,
                             GString *text)
{
    const char *name = region->name;
    for (unsigned i = 0; i < region->call_sites->len; i++) {
        const unsigned number = g_array_index(region->call_sites, unsigned, i);
        if (number == ASM_NONE)
            continue;
        const AsmCallSite *site = &g_array_index(table->call_sites, AsmCallSite, number);
        g_string_append_printf(text, "\t.uleb128 %s.%u-%s\n\t.uleb128 %s.%u-%s.%u\n", name, i, name, name, i + 1, name,
                               i);
        if (site->landing_pad == ASM_NONE)
            g_string_append(text, "\t.uleb128 0\n");
        else
            g_string_append_printf(text, "\t.uleb128 %s-%s+1\n", assembly->symbols[site->landing_pad].name,
                                   region->pad_base);
        g_string_append_printf(text, "\t.uleb128 %s\n", site->action);
    }
}

void exceptions_write(const Assembly *assembly, const AsmFunction *function, const ExceptionRegion *region,
                      GString *text)
{
    const AsmExceptions *table = &function->exceptions;
    const Copy copy = {assembly, table, region->name};
    const char *name = region->name;
    /* Landing pads are counted from a byte early, because an offset of 0 means that there is none. */
    g_string_append_printf(text, "\t.p2align 2\n%s.table:\n\t.byte %d\n\t.4byte %s-1-.\n\t.byte %s\n", name,
                           PC_RELATIVE_INT32, region->pad_base, table->type_encoding);
    if (table->type_base) {
        g_autofree char *base = rename_tail_label(assembly_find(assembly, table->type_base), &copy);
        g_string_append_printf(text, "\t.uleb128 %s-%s.types\n%s.types:\n", base, name, name);
    }
    g_string_append_printf(text, "\t.byte %d\n\t.uleb128 %s.tail-%s.sites\n%s.sites:\n", ULEB128, name, name, name);
    write_call_sites(assembly, table, region, text);
    g_string_append_printf(text, "%s.tail:\n", name);
    for (unsigned i = table->tail; i < table->end; i++)
        asm_line_write_renamed(assembly, &assembly->lines[i], rename_tail_label, &copy, text);
}
