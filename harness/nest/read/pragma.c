#include "nest/read/pragma.h"

static const char UNKNOWN[] = "a pragma applies to these loops; remove it to have the nest transformed";

/* The bytes of the directive that starts at `token`. */
static unsigned directive_end(const Token *token, const Token *end)
{
    while (token + 1 < end && token[1].is_directive && !token_is(token + 1, "#"))
        token++;
    return token->end;
}

static bool starts(const Token *token, const Token *end, const char *pattern)
{
    return token + 1 < end && token->is_directive && token_is(token, "#") &&
           g_regex_match_simple(pattern, token[1].word, 0, 0);
}

static const Token *after_directive(const Token *token, const Token *end)
{
    for (const unsigned last = directive_end(token, end); token < end && token->begin < last;)
        token++;
    return token;
}

/* Past the pragma at `token`, or past a conditional of nothing but pragmas; else `token`. */
static const Token *after_pragmas(const Token *token, const Token *end)
{
    if (starts(token, end, "^pragma$"))
        return after_directive(token, end);
    if (!starts(token, end, "^if"))
        return token;
    bool has_pragma = false;
    const Token *next = after_directive(token, end);
    for (; starts(next, end, "^(pragma|else|elif)$"); next = after_directive(next, end))
        has_pragma |= token_is(next + 1, "pragma");
    return has_pragma && starts(next, end, "^endif$") ? after_directive(next, end) : token;
}

void pragmas_extract(Source *source)
{
    GArray *kept = g_array_new(false, false, sizeof(Token));
    const Token *end = &g_array_index(source->tokens, Token, source->tokens->len);
    for (const Token *token = &g_array_index(source->tokens, Token, 0); token < end;) {
        const Token *next = after_pragmas(token, end);
        if (next == token)
            g_array_append_vals(kept, token++, 1);
        for (const unsigned begin = token < next ? token->begin : 0; token < next; token = after_directive(token, end))
            if (token_is(token + 1, "pragma")) {
                const Pragma pragma = {source_text(source, token[1].end, directive_end(token, end)), begin,
                                       token->line};
                if (!g_str_equal(pragma.text, "scop") && !g_str_equal(pragma.text, "endscop"))
                    g_array_append_val(source->pragmas, pragma);
            }
    }
    g_array_unref(source->tokens);
    source->tokens = kept;
}

static bool matches(const Pragma *pragma, const char *pattern)
{
    return g_regex_match_simple(pattern, pragma->text, G_REGEX_RAW, 0);
}

/* It says how to compile loops, and not what they compute. */
static bool is_hint(const Pragma *pragma)
{
    return matches(pragma, "^(GCC (ivdep|unroll|novector)|clang loop|(no)?(unroll(_and_jam)?|vector)|ivdep|simd|"
                           "loop_count|HLS|omp simd)\\b");
}

/* Why the loops must stay, or NULL. A reduction rounds otherwise than the loops say, and so could not be verified. */
static const char *obstacle(const Unit *unit, const Pragma *pragma)
{
    if (unit->has_openmp && matches(pragma, "^omp .*\\breduction\\b"))
        return "an OpenMP reduction applies to these loops; remove the pragma to have the nest transformed";
    if (is_hint(pragma))
        return NULL;
    if (matches(pragma, "^omp parallel for\\b"))
        return unit->reads_openmp ? NULL : "an OpenMP pragma applies to these loops; `tune --threads N` replaces it";
    const bool is_idle = unit->reads_openmp && !unit->has_openmp;
    return is_idle && matches(pragma, "^omp (parallel(?! sections)|for|single|master|critical|atomic|barrier)\\b")
               ? NULL
               : UNKNOWN;
}

Pragmas pragmas_within(const Source *source, unsigned begin, unsigned end)
{
    Pragmas found = {.begin = end};
    for (unsigned p = source->pragmas->len; p-- > 0;) {
        const Pragma *pragma = &g_array_index(source->pragmas, Pragma, p);
        if (pragma->begin < begin || pragma->begin >= end)
            continue;
        found.begin = pragma->begin;
        found.binds_inner |= matches(pragma, "\\b(collapse|ordered|unroll_and_jam)\\b");
        if (!is_hint(pragma))
            found.openmp_line = pragma->line;
        const char *reason = obstacle(source->unit, pragma);
        if (reason) {
            found.fixed_line = pragma->line;
            found.reason = reason;
        }
    }
    return found;
}

/* The end of `_Pragma("...")`, or of a macro that holds one. */
static bool ends_operator(const Source *source, const Token *token)
{
    const Expansion *expansion = macros_find(source->macros, token->begin, token->end);
    return (expansion && expansion->has_pragma) ||
           (token - &g_array_index(source->tokens, Token, 0) >= 3 && token_is(token - 3, "_Pragma"));
}

Pragmas pragmas_before(const Source *source, const Node *statement)
{
    const Token *nearest = source_token_before(source, statement->begin);
    const Token *code = nearest;
    while (code && (code->is_directive || code->is_skipped))
        code = source_token_before(source, code->begin);
    Pragmas found = pragmas_within(source, code ? code->end : 0, statement->begin);
    if (code && ends_operator(source, code))
        return (Pragmas){.fixed_line = code->line, .reason = UNKNOWN};
    /* They could not move into a block without taking other directives along. */
    if (nearest && found.begin < nearest->begin)
        return (Pragmas){.fixed_line = nearest->line, .reason = UNKNOWN};
    return found;
}
