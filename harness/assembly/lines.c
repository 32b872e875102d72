/* From text to statements. They point into one copy of the text, which is cut up where it lies. */
#include "assembly/isa.h"
#include "assembly/reader.h"

#include <string.h>

#define BLANKS " \t\r\f"

typedef struct {
    Assembly *assembly;
    GArray *lines;
    bool is_inline;
    bool glues; /* the last statement holds on to the next */
    unsigned loc;
} Lexer;

static AsmKind directive_kind(const char *name)
{
    if (g_str_has_prefix(name, ".cfi_"))
        return g_str_equal(name, ".cfi_sections") ? ASM_DECLARATION : ASM_CFI;
    if (g_str_equal(name, ".loc"))
        return ASM_LOC;
    if (NAME_IN(name, ".byte", ".long", ".quad", ".uleb128", ".value", ".string", ".short", ".ascii", ".asciz", ".zero",
                ".sleb128", ".word", ".hword", ".xword", ".2byte", ".4byte", ".8byte", ".int", ".octa", ".skip",
                ".space", ".fill", ".float", ".double", ".base64"))
        return ASM_DATA;
    if (NAME_IN(name, ".p2align", ".align", ".balign"))
        return ASM_ALIGN;
    if (NAME_IN(name, ".section", ".text", ".data", ".bss", ".pushsection", ".popsection", ".previous"))
        return ASM_SECTION;
    if (NAME_IN(name, ".type", ".size", ".globl", ".global", ".weak", ".hidden", ".protected", ".internal", ".local",
                ".comm", ".lcomm", ".largecomm", ".set", ".equ", ".weakref", ".symver", ".variant_pcs", ".file",
                ".ident", ".addrsig", ".addrsig_sym", ".cg_profile"))
        return ASM_DECLARATION;
    return NAME_IN(name, ".inst", ".tlsdesccall") ? ASM_INSTRUCTION : ASM_OTHER;
}

static void add(Lexer *lexer, AsmLine line)
{
    line.is_inline = lexer->is_inline;
    line.section = line.function = line.block = line.target = line.call_site = ASM_NONE;
    if (line.kind == ASM_LOC)
        lexer->loc = lexer->lines->len;
    line.loc = lexer->loc;
    if (line.kind == ASM_INSTRUCTION || line.kind == ASM_DATA) {
        const Isa isa = lexer->assembly->isa;
        line.flow = line.kind == ASM_INSTRUCTION ? isa_flow(isa, &line) : FLOW_ON;
        line.is_glued = lexer->glues;
        lexer->glues = isa_holds_next(isa, &line);
    } else if (line.kind == ASM_SECTION || line.kind == ASM_ALIGN || line.kind == ASM_DECLARATION) {
        lexer->glues = false;
    }
    g_array_append_val(lexer->lines, line);
}

/* To the closing quote, or to the end of the line if there is none. */
static char *string_end(char *quote)
{
    char *c = quote + 1;
    while (*c && *c != '"' && *c != '\n')
        c += c[0] == '\\' && c[1] ? 2 : 1;
    return *c == '"' ? c + 1 : c;
}

/* Ends the word at `word`, and returns the next. */
static char *cut_word(char *word)
{
    char *end = word + strcspn(word, BLANKS);
    if (!*end)
        return end;
    *end++ = '\0';
    return end + strspn(end, BLANKS);
}

static void add_operation(Lexer *lexer, char *text)
{
    AsmLine line = {.prefix = "", .name = text, .operands = ""};
    char *rest = cut_word(text);
    while (*rest && isa_is_prefix(lexer->assembly->isa, line.name)) {
        char *gap = text + strlen(text);
        if (*line.prefix)
            memset(gap, ' ', (size_t)(line.name - gap));
        line.prefix = text;
        line.name = rest;
        rest = cut_word(rest);
    }
    line.operands = rest;
    if (rest[0] == '=' && rest[1] != '=') {
        line.operands = assembly_keep(lexer->assembly, g_strconcat(line.name, ",", rest + 1, NULL));
        line.name = ".set";
    }
    line.kind = line.name[0] == '.' ? directive_kind(line.name) : strchr(line.name, '=') ? ASM_OTHER : ASM_INSTRUCTION;
    add(lexer, line);
}

static void add_statement(Lexer *lexer, char *text)
{
    for (g_strchomp(text); *(text += strspn(text, BLANKS));) {
        char *end = *text == '"' ? string_end(text) : text + strcspn(text, BLANKS ":\"");
        char *colon = end + strspn(end, BLANKS);
        if (*colon != ':' || end == text) {
            add_operation(lexer, text);
            return;
        }
        *end = '\0';
        add(lexer, (AsmLine){.prefix = "", .name = text, .operands = "", .kind = ASM_LABEL});
        text = colon + 1;
    }
}

/* The compilers mark the user's own assembly with comments. gcc is late with its NO_APP, but has line markers. */
static void read_comment(Lexer *lexer, const char *comment)
{
    comment += strspn(comment, "#/ ");
    if (g_str_equal(comment, "APP") || g_str_has_prefix(comment, "Start of file scope inline") ||
        (g_ascii_isdigit(*comment) && g_str_has_suffix(comment, "\" 1")))
        lexer->is_inline = true;
    else if (g_str_equal(comment, "NO_APP") || g_str_has_prefix(comment, "End of file scope inline") ||
             g_str_equal(comment, "0 \"\" 2"))
        lexer->is_inline = false;
}

static bool starts_comment(Isa isa, const char *statement, const char *c)
{
    const bool is_first = c == statement + strspn(statement, BLANKS);
    return *c == '#' ? isa == ISA_X86_64 || is_first : c[0] == '/' && c[1] == '/';
}

/* Finds where the statement ends, blanking the C comments in it. */
static char *statement_end(Isa isa, char *statement)
{
    char *c = statement;
    while (*(c += strcspn(c, "\n;#/\"'")) && *c != '\n' && *c != ';' && !starts_comment(isa, statement, c)) {
        if (*c == '"') {
            c = string_end(c);
        } else if (*c == '\'') {
            c += c[1] == '\\' && c[2] ? 3 : c[1] && c[1] != '\n' ? 2 : 1;
            c += *c == '\'';
        } else if (c[0] == '/' && c[1] == '*') {
            const char *close = strstr(c + 2, "*/");
            memset(c, ' ', close ? (size_t)(close + 2 - c) : strlen(c));
        } else {
            c++;
        }
    }
    return c;
}

void read_lines(Assembly *assembly, const char *text)
{
    Lexer lexer = {.assembly = assembly, .lines = g_array_new(false, false, sizeof(AsmLine)), .loc = ASM_NONE};
    for (char *statement = assembly_keep(assembly, g_strdup(text)); *statement;) {
        char *end = statement_end(assembly->isa, statement);
        const bool has_comment = *end == '#' || *end == '/';
        char *stop = has_comment ? strchrnul(end, '\n') : end;
        char *next = *stop ? stop + 1 : stop;
        *stop = *end = '\0';
        const bool is_blank = !statement[strspn(statement, BLANKS)];
        add_statement(&lexer, statement);
        if (has_comment && is_blank && stop > end)
            read_comment(&lexer, end + 1);
        statement = next;
    }
    assembly->line_count = lexer.lines->len;
    assembly->lines = assembly_keep(assembly, g_array_free(lexer.lines, false));
}

unsigned alignment_of(const Assembly *assembly, const AsmLine *line)
{
    const guint64 value = g_ascii_strtoull(line->operands, NULL, 0);
    const bool is_power =
        g_str_equal(line->name, ".p2align") || (assembly->isa == ISA_AARCH64 && g_str_equal(line->name, ".align"));
    return is_power ? (unsigned)MIN(value, 31) : g_bit_storage(MIN(value, G_MAXINT)) - 1;
}
