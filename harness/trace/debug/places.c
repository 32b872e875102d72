/* From addresses of code to functions and lines. */
#include "trace/debug/frames.h"
#include "trace/debug/index.h"

#include <dwarf.h>
#include <string.h>

static const char *absolute_path(Symbols *symbols, Dwarf_Die *die, const char *name)
{
    const char *path = name ? g_hash_table_lookup(symbols->paths, name) : NULL;
    if (path || !name)
        return path;
    Dwarf_Die unit;
    Dwarf_Attribute found;
    const char *folder = dwarf_formstring(dwarf_attr(dwarf_diecu(die, &unit, NULL, NULL), DW_AT_comp_dir, &found));
    path =
        symbols_keep_text(symbols, g_canonicalize_filename(name, folder && g_path_is_absolute(folder) ? folder : NULL));
    g_hash_table_insert(symbols->paths, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(name)),
                        GSIZE_TO_POINTER(GPOINTER_TO_SIZE(path)));
    return path;
}

/* dwarf_decl_file takes file 0 for none, though since DWARF 5 that is the source itself. */
static const char *file_of(Symbols *symbols, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) != 0 ||
        dwarf_getsrcfiles(dwarf_cu_die(found.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL), &files, NULL) != 0)
        return NULL;
    return absolute_path(symbols, &unit, dwarf_filesrc(files, number, NULL, NULL));
}

SourcePlace die_place(Symbols *symbols, Dwarf_Die *die, const char *function)
{
    return (SourcePlace){function, file_of(symbols, die, DW_AT_decl_file), (unsigned)die_number(die, DW_AT_decl_line),
                         (unsigned)die_number(die, DW_AT_decl_column)};
}

const char *die_function_name(Symbols *symbols, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    Dwarf_Die first = *die;
    for (unsigned hops = 0; hops < 4; hops++)
        if (!die_follow(&first, DW_AT_abstract_origin, &first) && !die_follow(&first, DW_AT_specification, &first))
            break;
    const char *prefix = g_hash_table_lookup(symbols->prefixes, first.addr);
    if (!name)
        return "(unnamed)";
    return prefix ? symbols_keep_text(symbols, g_strconcat(prefix, name, NULL)) : name;
}

static void add_scope(CodeFunction *function, Dwarf_Die *die, unsigned parent)
{
    const unsigned index = function->scopes->len;
    g_array_append_vals(function->scopes, &(CodeScope){*die, parent}, 1);
    die_add_ranges(die, index, function->ranges);
    Dwarf_Die child;
    FOR_CHILDREN (child, die)
        if (dwarf_tag(&child) == DW_TAG_lexical_block || dwarf_tag(&child) == DW_TAG_inlined_subroutine)
            add_scope(function, &child, index);
}

static int holds(const void *pc, const void *element)
{
    const CodeRange *range = element;
    return (*(const guint64 *)pc >= range->end) - (*(const guint64 *)pc < range->start);
}

const CodeFunction *symbols_function_at(Symbols *symbols, guint64 pc)
{
    const GArray *ranges = symbols->ranges;
    const CodeRange *range = ranges->len ? bsearch(&pc, ranges->data, ranges->len, sizeof(CodeRange), holds) : NULL;
    CodeFunction *function = range ? &g_array_index(symbols->functions, CodeFunction, range->index) : NULL;
    if (function && !function->scopes) {
        function->scopes = symbols_new_array(symbols, sizeof(CodeScope));
        function->ranges = symbols_new_array(symbols, sizeof(CodeRange));
        add_scope(function, &function->die, NO_SCOPE);
    }
    return function;
}

static bool is_system_file(const char *path)
{
    return !path || g_str_has_prefix(path, "/usr/include/") || g_str_has_prefix(path, "/usr/local/include/") ||
           strstr(path, "/include/c++/") || strstr(path, "/lib/gcc") || strstr(path, "/lib/clang/");
}

static SourcePlace line_at(Symbols *symbols, Dwarf_Die *function, guint64 pc)
{
    Dwarf_Die unit;
    Dwarf_Line *row = dwarf_getsrc_die(dwarf_diecu(function, &unit, NULL, NULL), pc);
    int line = 0, column = 0;
    if (!row || dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0)
        return (SourcePlace){0};
    return (SourcePlace){NULL, absolute_path(symbols, &unit, dwarf_linesrc(row, NULL, NULL)), (unsigned)line,
                         (unsigned)column};
}

GArray *symbols_frames_at(Symbols *symbols, guint64 pc)
{
    GArray *frames = g_array_new(false, false, sizeof(CodeFrame));
    const CodeFunction *function = symbols_function_at(symbols, pc);
    if (!function)
        return frames;
    unsigned range = function->ranges->len - 1;
    while (range > 0 && holds(&pc, &g_array_index(function->ranges, CodeRange, range)) != 0)
        range--;
    Dwarf_Die outermost = function->die;
    CodeFrame frame = {.place = line_at(symbols, &outermost, pc),
                       .function = function,
                       .scope = g_array_index(function->ranges, CodeRange, range).index};
    for (unsigned index = frame.scope; index != NO_SCOPE;) {
        CodeScope scope = g_array_index(function->scopes, CodeScope, index);
        index = scope.parent;
        if (dwarf_tag(&scope.die) == DW_TAG_lexical_block)
            continue;
        frame.place.function = die_function_name(symbols, &scope.die);
        frame.is_system = is_system_file(frame.place.file);
        g_array_append_val(frames, frame);
        frame.scope = index;
        frame.place = (SourcePlace){NULL, file_of(symbols, &scope.die, DW_AT_call_file),
                                    (unsigned)die_number(&scope.die, DW_AT_call_line),
                                    (unsigned)die_number(&scope.die, DW_AT_call_column)};
    }
    return frames;
}

SourcePlace symbols_place(Symbols *symbols, guint64 pc)
{
    g_autoptr(GArray) frames = symbols_frames_at(symbols, pc);
    for (unsigned i = 0; i < frames->len; i++)
        if (!g_array_index(frames, CodeFrame, i).is_system)
            return g_array_index(frames, CodeFrame, i).place;
    return frames->len ? g_array_index(frames, CodeFrame, 0).place : (SourcePlace){.function = "(unknown)"};
}

/* gcc's outlined and specialised copies are called "name._omp_fn.0" and the like. Fortran's names have no case. */
static bool is_called(const char *name, const char *wanted, bool ignores_case)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (int depth = 0, i = 0; name[i] && (depth || name[i] != '.'); i++) {
        depth += name[i] == '<' && !strchr(wanted, '<');
        if (!depth)
            g_string_append_c(plain, name[i]);
        depth -= depth && name[i] == '>';
    }
    const size_t length = strlen(wanted);
    const char *tail = plain->str + plain->len - MIN(length, plain->len);
    return (ignores_case ? g_ascii_strcasecmp : strcmp)(tail, wanted) == 0 && (tail == plain->str || tail[-1] == ':');
}

bool symbols_is_within(Symbols *symbols, guint64 pc, const char *function)
{
    g_autoptr(GArray) frames = symbols_frames_at(symbols, pc);
    for (unsigned i = 0; i < frames->len; i++) {
        const CodeFrame *frame = &g_array_index(frames, CodeFrame, i);
        Dwarf_Die die = frame->function->die;
        if (is_called(frame->place.function, function, die_is_fortran(&die)))
            return true;
    }
    return false;
}

/* The DIE of its code, or of a place where it was inlined. */
static bool find_function(Symbols *symbols, const char *name, Dwarf_Die *die)
{
    for (unsigned r = 0; r < symbols->ranges->len; r++) {
        const CodeFunction *function = symbols_function_at(symbols, g_array_index(symbols->ranges, CodeRange, r).start);
        for (unsigned i = 0; function && i < function->scopes->len; i++) {
            *die = g_array_index(function->scopes, CodeScope, i).die;
            if (dwarf_tag(die) != DW_TAG_lexical_block &&
                is_called(die_function_name(symbols, die), name, die_is_fortran(die)))
                return true;
        }
    }
    return false;
}

bool symbols_has_function(Symbols *symbols, const char *function)
{
    Dwarf_Die die;
    return find_function(symbols, function, &die);
}

DataVariable symbols_parameter(Symbols *symbols, const char *function, const char *name)
{
    DataVariable variable = {.name = symbols_keep_text(symbols, g_strdup(name)),
                             .storage = STORAGE_HEAP,
                             .place.function = symbols_keep_text(symbols, g_strdup(function))};
    Dwarf_Die die, child;
    if (find_function(symbols, function, &die))
        FOR_CHILDREN (child, &die)
            if (g_strcmp0(dwarf_diename(&child), name) == 0)
                variable.place = die_place(symbols, &child, variable.place.function);
    return variable;
}
