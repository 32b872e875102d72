#include "vliw/code.h"

void image_free(Image *image)
{
    if (!image)
        return;
    for (uint32_t i = 0; i < image->function_count; i++)
        g_free(image->functions[i].name);
    g_free(image->operations);
    g_free(image->bundles);
    g_free(image->functions);
    g_free(image->sites);
    g_strfreev(image->files);
    g_free(image->data);
    g_free(image);
}

/* In the order of Opcode. A capital stands for an operand: the Result, A, B, C, X, a Memory address or a Target. */
static const char *const formats[] = {
    "add R = A, X", "sub R = A, X",  "rsub R = A, X",  "and R = A, X",    "or R = A, X",     "xor R = A, X",
    "shl R = A, X", "shr R = A, X",  "sar R = A, X",   "sh1add R = A, X", "sh2add R = A, X", "sh3add R = A, X",
    "min R = A, X", "max R = A, X",  "minu R = A, X",  "maxu R = A, X",   "eq R = A, X",     "ne R = A, X",
    "lt R = A, X",  "le R = A, X",   "gt R = A, X",    "ge R = A, X",     "ltu R = A, X",    "leu R = A, X",
    "gtu R = A, X", "geu R = A, X",  "sxtb R = A",     "sxth R = A",      "clz R = A",       "select R = C, A, X",
    "mul R = A, X", "mulh R = A, X", "mulhu R = A, X", "ldwD R = M",      "ldhD R = M",      "ldhuD R = M",
    "ldbD R = M",   "ldbuD R = M",   "prefetch M",     "stw M = B",       "sth M = B",       "stb M = B",
    "br A, T",      "brz A, T",      "jump J",         "call J",          "system",          "trap",
};
G_STATIC_ASSERT(G_N_ELEMENTS(formats) == OPCODE_COUNT);

static void print_sum(GString *text, unsigned reg, const char *prefix, int32_t constant)
{
    if (reg != REGISTER_ZERO)
        g_string_append_printf(text, "r%u%s", reg, constant != 0 ? " + " : "");
    if (reg == REGISTER_ZERO || constant != 0)
        g_string_append_printf(text, "%s%d", prefix, constant);
}

void operation_print(const Operation *operation, GString *text)
{
    const uint8_t sources[] = {operation->a, operation->b, operation->c};
    for (const char *c = formats[operation->opcode]; *c; c++) {
        if (*c == 'R')
            g_string_append_printf(text, "r%u", operation->result);
        else if (*c >= 'A' && *c <= 'C')
            g_string_append_printf(text, "r%u", sources[*c - 'A']);
        else if (*c == 'X')
            print_sum(text, operation->b, "", operation->constant);
        else if (*c == 'M')
            g_string_append_printf(text, "%d[r%u]", operation->constant, operation->a);
        else if (*c == 'T' || *c == 'J')
            print_sum(text, *c == 'J' ? operation->a : REGISTER_ZERO, "@", operation->constant);
        else if (*c == 'D')
            g_string_append(text, operation->is_dismissible ? ".d" : "");
        else
            g_string_append_c(text, *c);
    }
}
