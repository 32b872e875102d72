#include "assembly/isa.h"

#include "assembly/reader.h"

#include <string.h>

typedef const char *const Opposites[2];

static const Opposites X86_CONDITIONS[] = {
    {"e", "ne"},   {"a", "na"}, {"b", "nb"}, {"g", "ng"}, {"l", "nl"}, {"ae", "nae"}, {"be", "nbe"}, {"ge", "nge"},
    {"le", "nle"}, {"s", "ns"}, {"p", "np"}, {"o", "no"}, {"c", "nc"}, {"z", "nz"},   {"pe", "po"},  {NULL, NULL},
};

static const Opposites AARCH64_CONDITIONS[] = {
    {"eq", "ne"},      {"cs", "cc"},       {"hs", "lo"},       {"mi", "pl"},    {"vs", "vc"},
    {"hi", "ls"},      {"ge", "lt"},       {"gt", "le"},       {"none", "any"}, {"first", "nfrst"},
    {"last", "nlast"}, {"pmore", "plast"}, {"tcont", "tstop"}, {NULL, NULL},
};

static const Opposites AARCH64_TESTS[] = {{"cbz", "cbnz"}, {"tbz", "tbnz"}, {NULL, NULL}};

static const char *opposite_in(const Opposites *pairs, const char *name)
{
    for (; (*pairs)[0]; pairs++)
        for (unsigned side = 0; side < 2; side++)
            if (g_str_equal(name, (*pairs)[side]))
                return (*pairs)[1 - side];
    return NULL;
}

/* The end of the opposite mnemonic, which keeps the first `kept` letters. NULL unless it is a conditional branch. */
static const char *opposite(Isa isa, const char *name, int *kept)
{
    if (isa == ISA_X86_64) {
        *kept = 1;
        return name[0] == 'j' ? opposite_in(X86_CONDITIONS, name + 1) : NULL;
    }
    *kept = name[0] != 'b' ? 0 : name[1] == '.' ? 2 : 1;
    return opposite_in(*kept ? AARCH64_CONDITIONS : AARCH64_TESTS, name + *kept);
}

/* With -fno-plt a direct call goes through the GOT. */
static bool x86_is_indirect(const char *operands)
{
    return operands[0] == '*' && !strstr(operands, "@GOTPCREL(%rip)");
}

static AsmFlow x86_flow(const AsmLine *line)
{
    const char *name = line->name;
    if (name[0] == 'c' && NAME_IN(name, "call", "callq"))
        return x86_is_indirect(line->operands) ? FLOW_INDIRECT_CALL : FLOW_CALL;
    if (name[0] == 'j' && NAME_IN(name, "jmp", "jmpq"))
        return x86_is_indirect(line->operands) ? FLOW_INDIRECT_JUMP : FLOW_JUMP;
    return (name[0] == 'r' || name[0] == 'u') && NAME_IN(name, "ret", "retq", "ud2") ? FLOW_STOP : FLOW_ON;
}

static AsmFlow aarch64_flow(const char *name)
{
    if (name[0] != 'b')
        return NAME_IN(name, "ret", "retaa", "retab", "udf") ? FLOW_STOP : FLOW_ON;
    if (NAME_IN(name, "b", "bl"))
        return name[1] ? FLOW_CALL : FLOW_JUMP;
    if (NAME_IN(name, "br", "braa", "brab", "braaz", "brabz"))
        return FLOW_INDIRECT_JUMP;
    return g_str_has_prefix(name, "blr") ? FLOW_INDIRECT_CALL : FLOW_ON;
}

AsmFlow isa_flow(Isa isa, const AsmLine *line)
{
    int kept;
    if (opposite(isa, line->name, &kept))
        return FLOW_BRANCH;
    return isa == ISA_X86_64 ? x86_flow(line) : aarch64_flow(line->name);
}

bool isa_is_prefix(Isa isa, const char *name)
{
    if (isa != ISA_X86_64 || !strchr("lrnbdaxc{", name[0]))
        return false;
    return name[0] == '{' || NAME_IN(name, "lock", "rep", "repe", "repz", "repne", "repnz", "notrack", "bnd", "data16",
                                     "addr32", "rex64", "xacquire", "xrelease", "cs", "ds");
}

/* The linker rewrites TLS sequences as a whole. */
bool isa_holds_next(Isa isa, const AsmLine *line)
{
    if (line->kind == ASM_DATA)
        return isa == ISA_X86_64;
    if (isa == ISA_AARCH64)
        return g_str_equal(line->name, ".tlsdesccall") || strstr(line->operands, ":tlsdesc");
    const char *modifier = strchr(line->operands, '@');
    return modifier ? g_ascii_strncasecmp(modifier, "@tlsgd", 6) == 0 || g_ascii_strncasecmp(modifier, "@tlsld", 6) == 0
                    : !*line->operands && isa_is_prefix(isa, line->name);
}

const char *isa_fragility(Isa isa, const AsmLine *line)
{
    const char *name = line->name;
    if (isa == ISA_X86_64)
        return (name[0] == 'j' && line->flow == FLOW_ON) || g_str_has_prefix(name, "loop")
                   ? "it has a branch with no long form"
                   : NULL;
    /* A store between these and their partner may make the pair fail for ever. */
    return g_str_has_prefix(name, "ldx") || g_str_has_prefix(name, "ldax") ? "it has an exclusive load" : NULL;
}

bool isa_is_landing_mark(const AsmLine *line)
{
    return NAME_IN(line->name, "endbr64", "bti", "hint", "paciasp", "pacibsp");
}

bool isa_is_barrier(const AsmLine *line)
{
    return NAME_IN(line->name, "int3", "dsb", "isb", "sb");
}

static bool has_stem(const char *name, const char *const *stems)
{
    for (; *stems; stems++)
        if (g_str_has_prefix(name, *stems))
            return true;
    return false;
}

static bool x86_sets_flags(const char *name)
{
    const size_t length = strlen(name);
    char stem[8] = "";
    if (length < sizeof stem && strchr("bwlq", name[length - 1]))
        memcpy(stem, name, length - 1);
    return NAME_IN(stem, "cmp", "test", "add", "sub", "and", "or", "xor", "neg") || strstr(name, "comis");
}

bool isa_flags_live(const Assembly *assembly, const AsmFunction *function, unsigned position)
{
    static const char *const readers[] = {"set", "cmov",  "adc",  "adox",  "sbb", "rcl",
                                          "rcr", "pushf", "lahf", "fcmov", "cmc", NULL};
    for (; assembly->isa == ISA_X86_64 && position < function->lines->len; position++) {
        const AsmLine *line = &assembly->lines[asm_function_line(function, position)];
        if (line->is_inline || line->kind == ASM_DATA)
            return true;
        if (line->kind != ASM_INSTRUCTION)
            continue;
        if (line->flow != FLOW_ON)
            return line->flow != FLOW_STOP && line->flow != FLOW_CALL;
        if (has_stem(line->name, readers))
            return true;
        if (x86_sets_flags(line->name))
            return false;
    }
    return true;
}

const char *isa_destination(const AsmLine *line)
{
    const char *comma = strrchr(line->operands, ',');
    return comma ? comma + 1 + strspn(comma + 1, " \t") : line->operands;
}

void isa_write_branch(Isa isa, const AsmLine *branch, bool is_inverted, const char *destination, GString *text)
{
    int kept = (int)strlen(branch->name);
    const char *ending = is_inverted ? opposite(isa, branch->name, &kept) : "";
    g_string_append_printf(text, "\t%.*s%s\t%.*s%s\n", kept, branch->name, ending,
                           (int)(isa_destination(branch) - branch->operands), branch->operands, destination);
}

void isa_write_jump(Isa isa, const char *destination, GString *text)
{
    g_string_append_printf(text, "\t%s\t%s\n", isa == ISA_X86_64 ? "jmp" : "b", destination);
}

void isa_write_padding(Isa isa, size_t bytes, GString *text)
{
    g_string_append_printf(text, "\t.skip\t%zu, %s\n", bytes, isa == ISA_X86_64 ? "0xcc" : "0");
}

unsigned isa_granule(Isa isa)
{
    return isa == ISA_X86_64 ? 1 : 4;
}
