/* Opening an executable, and one walk through its debug information. */
#include "trace/debug/index.h"

#include "base/files.h"
#include "trace/elf_symbols.h"

#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char *symbols_keep_text(Symbols *symbols, char *text)
{
    const char *kept = g_string_chunk_insert_const(symbols->strings, text);
    g_free(text);
    return kept;
}

GArray *symbols_new_array(Symbols *symbols, size_t element_bytes)
{
    GArray *array = g_array_new(false, false, (guint)element_bytes);
    g_ptr_array_add(symbols->arrays, array);
    return array;
}

DataVariable *symbols_intern(Symbols *symbols, const DataVariable *variable)
{
    const SourcePlace *place = &variable->place;
    g_autofree char *key = g_strdup_printf("%s\n%u\n%u\n%s", place->file ? place->file : place->function, place->line,
                                           variable->storage, variable->name);
    if (!g_hash_table_contains(symbols->variables, key))
        g_hash_table_insert(symbols->variables, g_strdup(key), g_memdup2(variable, sizeof *variable));
    return g_hash_table_lookup(symbols->variables, key);
}

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target) != NULL;
}

guint64 die_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number : 0;
}

bool die_is_fortran(Dwarf_Die *die)
{
    Dwarf_Die unit;
    const int language = dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL));
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

const Dwarf_Op *die_location(Dwarf_Die *die, unsigned attribute, size_t *count)
{
    Dwarf_Attribute found;
    Dwarf_Op *operations = NULL;
    return dwarf_attr(die, attribute, &found) && dwarf_getlocation(&found, &operations, count) == 0 && *count > 0
               ? operations
               : NULL;
}

/* The code of a function that the linker dropped starts at 0. */
void die_add_ranges(Dwarf_Die *die, unsigned index, GArray *ranges)
{
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start > 1 && end > start)
            g_array_append_vals(ranges, &(CodeRange){start, end, index}, 1);
}

/* Where it is, if it has static storage. */
static bool locate_global(Dwarf_Die *die, DataVariable *variable)
{
    size_t count = 0;
    const Dwarf_Op *operation = die_location(die, DW_AT_location, &count);
    if (!operation || count > 2)
        return false;
    variable->address = operation->number;
    Dwarf_Attribute location, indexed;
    if (operation->atom == DW_OP_addrx &&
        (dwarf_getlocation_attr(dwarf_attr(die, DW_AT_location, &location), operation, &indexed) != 0 ||
         dwarf_formaddr(&indexed, &variable->address) != 0))
        return false;
    const unsigned second = count == 2 ? operation[1].atom : 0;
    if (second == DW_OP_form_tls_address || second == DW_OP_GNU_push_tls_address) {
        variable->storage = STORAGE_THREAD;
        return true;
    }
    const bool is_placed = (operation->atom == DW_OP_addr || operation->atom == DW_OP_addrx) && variable->address;
    variable->address += second == DW_OP_plus_uconst ? operation[1].number : 0;
    return is_placed && (!second || second == DW_OP_plus_uconst);
}

static void add_global(Symbols *symbols, Dwarf_Die *die, Dwarf_Die *function)
{
    DataVariable variable = {.storage = STORAGE_GLOBAL, .blocks = 1};
    Dwarf_Die type;
    if (!locate_global(die, &variable) || !(variable.name = dwarf_diename(die)) || !die_follow(die, DW_AT_type, &type))
        return;
    variable.place = die_place(symbols, die, function ? die_function_name(symbols, function) : "");
    variable.shape = shape_of_type(symbols, type, false);
    Dwarf_Word bytes = 0;
    variable.bytes = dwarf_aggregate_size(&type, &bytes) == 0 ? bytes : 0;
    g_array_append_val(symbols->globals, variable);
    g_array_append_val(symbols->global_dies, *die);
}

static void add_function(Symbols *symbols, Dwarf_Die *die, const char *prefix)
{
    if (*prefix)
        g_hash_table_insert(symbols->prefixes, die->addr, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(prefix)));
    const unsigned before = symbols->ranges->len;
    die_add_ranges(die, symbols->functions->len, symbols->ranges);
    if (symbols->ranges->len > before)
        g_array_append_vals(symbols->functions, &(CodeFunction){.die = *die}, 1);
}

static void walk(Symbols *symbols, Dwarf_Die *parent, const char *prefix, Dwarf_Die *function)
{
    Dwarf_Die die;
    FOR_CHILDREN (die, parent) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable) {
            add_global(symbols, &die, function);
        } else if (tag == DW_TAG_subprogram) {
            add_function(symbols, &die, prefix);
            if (!dwarf_hasattr(&die, DW_AT_declaration))
                walk(symbols, &die, "", &die);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_common_block || tag == DW_TAG_module) {
            walk(symbols, &die, prefix, function);
        } else if (tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type) {
            const char *name = dwarf_diename(&die);
            if (!name && function)
                name = dwarf_diename(function);
            walk(symbols, &die, name ? symbols_keep_text(symbols, g_strconcat(prefix, name, "::", NULL)) : prefix,
                 function);
        }
    }
}

static int by_address(const void *a, const void *b)
{
    const DataVariable *left = a, *right = b;
    if (left->storage != right->storage)
        return left->storage < right->storage ? -1 : 1;
    return (left->address > right->address) - (left->address < right->address);
}

static void add_symbol(const char *name, const GElf_Sym *symbol, void *data)
{
    Symbols *symbols = data;
    const unsigned type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_OBJECT && type != STT_TLS) || !symbol->st_size || symbol->st_shndx == SHN_UNDEF)
        return;
    const DataVariable variable = {.name = symbols_keep_text(symbols, g_strndup(name, strcspn(name, "@"))),
                                   .storage = type == STT_TLS ? STORAGE_THREAD : STORAGE_GLOBAL,
                                   .place.function = "",
                                   .address = symbol->st_value,
                                   .bytes = symbol->st_size,
                                   .blocks = 1};
    g_array_append_val(symbols->globals, variable);
}

/* The debug information knows names best, and the symbol table has what it leaves out. The sort is stable. */
static void complete_globals(Symbols *symbols)
{
    elf_for_symbols(symbols->elf, add_symbol, symbols);
    GArray *globals = symbols->globals;
    g_array_sort(globals, by_address);
    unsigned kept = 0;
    for (unsigned i = 0; i < globals->len; i++) {
        const DataVariable *global = &g_array_index(globals, DataVariable, i);
        DataVariable *last = kept ? &g_array_index(globals, DataVariable, kept - 1) : NULL;
        if (last && by_address(last, global) == 0)
            last->bytes = last->bytes ? last->bytes : global->bytes;
        else
            g_array_index(globals, DataVariable, kept++) = *global;
    }
    g_array_set_size(globals, kept);
}

static int by_start(const void *a, const void *b)
{
    const guint64 left = ((const CodeRange *)a)->start, right = ((const CodeRange *)b)->start;
    return (left > right) - (left < right);
}

static void read_all(Symbols *symbols)
{
    symbols->dwarf = dwarf_begin_elf(symbols->elf, DWARF_C_READ, NULL);
    symbols->unwinding = dwarf_getcfi_elf(symbols->elf);
    Dwarf_Die unit;
    for (Dwarf_CU *cu = NULL; symbols->dwarf && dwarf_get_units(symbols->dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;)
        if (unit.addr)
            walk(symbols, &unit, "", NULL);
    g_array_sort(symbols->ranges, by_start);
    complete_globals(symbols);
}

Symbols *symbols_open(const char *executable, GError **error)
{
    const int descriptor = open(executable, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail_file(error, executable, "read", errno);
        return NULL;
    }
    elf_version(EV_CURRENT);
    g_autoptr(Symbols) symbols = g_new(Symbols, 1);
    *symbols = (Symbols){.descriptor = descriptor,
                         .elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL),
                         .strings = g_string_chunk_new(1 << 16),
                         .memory = g_ptr_array_new_with_free_func(g_free),
                         .arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                         .prefixes = g_hash_table_new(NULL, NULL),
                         .paths = g_hash_table_new(NULL, NULL),
                         .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         .calls = g_hash_table_new(NULL, NULL),
                         .turns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    symbols->functions = symbols_new_array(symbols, sizeof(CodeFunction));
    symbols->ranges = symbols_new_array(symbols, sizeof(CodeRange));
    symbols->globals = symbols_new_array(symbols, sizeof(DataVariable));
    symbols->global_dies = symbols_new_array(symbols, sizeof(Dwarf_Die));
    if (elf_kind(symbols->elf) != ELF_K_ELF) {
        fail_input(error, "%s: not an executable", executable);
        return NULL;
    }
    read_all(symbols);
    return g_steal_pointer(&symbols);
}

void symbols_free(Symbols *symbols)
{
    if (!symbols)
        return;
    GHashTable *tables[] = {symbols->prefixes, symbols->paths, symbols->sources,
                            symbols->calls,    symbols->turns, symbols->variables};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_ptr_array_unref(symbols->memory);
    g_ptr_array_unref(symbols->arrays);
    g_string_chunk_free(symbols->strings);
    if (symbols->unwinding)
        dwarf_cfi_end(symbols->unwinding);
    dwarf_end(symbols->dwarf);
    elf_end(symbols->elf);
    close(symbols->descriptor);
    g_free(symbols);
}

const GArray *symbols_globals(Symbols *symbols)
{
    return symbols->globals;
}
