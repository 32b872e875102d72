/* Reads statements as one region, and makes sure that a block can take the place of their text. */
#include "nest/read/evaluate.h"
#include "nest/read/pragma.h"
#include "nest/read/reader.h"

#include <string.h>

static bool ends_with_own_token(const Node *statement)
{
    while (statement->kind == CXCursor_ForStmt || statement->kind == CXCursor_IfStmt ||
           statement->kind == CXCursor_WhileStmt || statement->kind == CXCursor_SwitchStmt ||
           statement->kind == CXCursor_LabelStmt)
        statement = statement->children[statement->count - 1];
    return statement->kind == CXCursor_CompoundStmt || statement->kind == CXCursor_NullStmt;
}

/* No macro may produce both some of the region and something round it. */
static bool stands_alone(const Region *region)
{
    const Origin *origin = region->origin;
    if (origin->first->is_included || origin->first->parent->begin >= region->begin)
        return false;
    for (const Node *outer = origin->first->parent; outer; outer = outer->parent) {
        if (outer->kind == CXCursor_CompoundStmt && outer->end <= region->end)
            return false;
        for (unsigned c = 0; c < outer->count; c++) {
            const Node *other = outer->children[c];
            const bool is_apart = other->last < origin->first->index || other->index > origin->last->last;
            if (is_apart && other->begin < region->end && region->begin < other->end)
                return false;
        }
    }
    return true;
}

static bool find_bytes(Reader *reader)
{
    Region *region = reader->region;
    const Node *last = region->origin->last;
    const Token *next = source_token_after(reader->source, last->end);
    const bool needs_semicolon = !ends_with_own_token(last);
    region->begin = region->origin->first->begin;
    region->end = needs_semicolon && next ? next->end : last->end;
    return ((!needs_semicolon || token_is(next, ";")) && stands_alone(region)) ||
           refuse(reader, region->line, "a macro or #include holds this loop and other code; write the loop out");
}

static void add_guards(Reader *reader, const Expansion *expansion)
{
    for (unsigned g = 0; g < expansion->guards->len; g++)
        reader_guard(reader, expansion->guards->pdata[g]);
}

static bool check_expansion(Reader *reader, const Expansion *expansion)
{
    if (expansion->has_pragma)
        return refuse(reader, expansion->line, "a pragma is inside the nest; remove it to have the nest transformed");
    const Origin *origin = reader->region->origin;
    bool is_empty = true;
    bool is_in_type = false;
    for (unsigned n = origin->first->index; n <= origin->last->last; n++) {
        const Node *node = syntax_node(reader->source->syntax, n);
        if (node->end <= expansion->begin || expansion->end <= node->begin)
            continue;
        const bool is_whole =
            node->macro && strcmp(node->macro, source_text(reader->source, node->begin, node->end)) == 0;
        if (is_whole && node->begin == expansion->begin && is_named_constant(reader, node))
            return true;
        is_empty &= node->begin < expansion->begin;
        is_in_type |= node->kind == CXCursor_CStyleCastExpr || node->kind == CXCursor_DeclStmt;
    }
    if (is_empty && !is_in_type)
        return refuse(reader, expansion->line, "a macro here is empty under these flags; move it out of the nest");
    add_guards(reader, expansion);
    return !expansion->problem || refuse(reader, expansion->line, "%s", expansion->problem);
}

static bool check_text(Reader *reader)
{
    const Source *source = reader->source;
    const Region *region = reader->region;
    for (const Token *token = source_token_after(source, (unsigned)region->begin); token && token->begin < region->end;
         token = source_token_after(source, token->end)) {
        if (token->is_directive)
            return refuse(reader, token->line, "#%s is inside the nest; move it outside the outermost loop",
                          token[1].word);
        const Expansion *expansion = macros_find(source->macros, token->begin, token->end);
        if (expansion && expansion->begin == token->begin && !check_expansion(reader, expansion))
            return false;
    }
    for (unsigned l = 0; l < source->syntax->labels->len; l++) {
        const Node *label = source->syntax->labels->pdata[l];
        if (region->origin->first->index <= label->index && label->index <= region->origin->last->last)
            return refuse(reader, label->line, "a label or switch is inside the nest; use if and else");
    }
    return true;
}

/* Pragmas stay with the original loops, so the region takes in those before it. */
static bool adopt_pragmas(Reader *reader)
{
    Region *region = reader->region;
    region->begin = pragmas_before(reader->source, region->origin->first).begin;
    const Pragmas pragmas = pragmas_within(reader->source, (unsigned)region->begin, (unsigned)region->end);
    if (pragmas.reason)
        return refuse(reader, pragmas.fixed_line, "%s", pragmas.reason);
    if (pragmas.openmp_line > 0 && !reader->source->unit->has_openmp) {
        region->openmp_line = pragmas.openmp_line;
        reader_guard(
            reader,
            reader_print(reader,
                         "\n#ifdef _OPENMP\n    0 && /* only the original loops have threads */\n#endif\n    1"));
    }
    return true;
}

static bool read_statements(Reader *reader)
{
    const Origin *origin = reader->region->origin;
    for (unsigned n = origin->first->index; n <= origin->last->index;) {
        const Node *statement = syntax_node(reader->source->syntax, n);
        if (!statement_read(reader, statement))
            return false;
        n = statement->last + 1;
    }
    if (reader_is_exhausted(reader))
        return refuse(reader, origin->first->line, "too many indices are built from other indices; simplify them");
    return reader->region->statements->len > 0 ||
           refuse(reader, origin->first->line, "the loop assigns nothing; there is nothing to transform");
}

/* Gives all sets the same parameters, in the order of Region.sizes, and leaves out what the sizes' types imply. */
static void finish_sets(Reader *reader)
{
    Region *region = reader->region;
    g_autoptr(isl_set) possible = index_possible_sizes(reader);
    isl_set *assumption = isl_set_coalesce(isl_set_gist(region->assumption, isl_set_copy(possible)));
    region->assumption = isl_set_align_params(assumption, isl_set_get_space(possible));
    for (unsigned s = 0; s < region->statements->len; s++) {
        Statement *statement = region->statements->pdata[s];
        statement->domain = isl_set_align_params(statement->domain, isl_set_get_space(possible));
    }
}

/* `may_guess` becomes false if something other than the subscripts is in the way. */
static Region *read_guessing(Reader *reader, const Node *first, const Node *last, bool *may_guess)
{
    reader_open(reader, first, last);
    bool is_read = find_bytes(reader) && adopt_pragmas(reader) && check_text(reader) && read_statements(reader);
    *may_guess = is_read;
    for (unsigned a = 0; is_read && a < reader->region->arrays->len; a++)
        is_read = delinearise(reader, reader->region->arrays->pdata[a]);
    if (!is_read)
        return NULL;
    reader_finish_variables(reader);
    finish_sets(reader);
    for (const Node *outer = first->parent; outer->parent; outer = outer->parent)
        reader->region->is_enclosed |= outer->kind != CXCursor_CompoundStmt && outer->kind != CXCursor_LabelStmt;
    return g_steal_pointer(&reader->region);
}

/* The first reading that suits the call to be tuned, or else the plainest. */
Region *region_read(const Function *function, const Node *first, const Node *last, unsigned *next_id, Refusal *refusal)
{
    const Valuation valuation = {function, function->source->values, false};
    Region *chosen = NULL;
    Refusal plainest = {0};
    bool may_guess = true;
    for (Guess guess = GUESS_NOTHING; may_guess && guess <= GUESS_STRIDES; guess++) {
        g_autofree Reader *reader = g_new(Reader, 1);
        *reader = (Reader){function, guess, function->source, function->isl, .next_id = next_id};
        Region *region = read_guessing(reader, first, last, &may_guess);
        const bool suits = region && (!valuation.parameters || region_admits(&valuation, region));
        if (guess == GUESS_NOTHING)
            plainest = (Refusal){reader->refusal.line, g_steal_pointer(&reader->refusal.reason)};
        reader_close(reader);
        const bool is_better = suits || guess == GUESS_NOTHING;
        region_free(is_better ? chosen : region);
        chosen = is_better ? region : chosen;
        may_guess &= !suits;
    }
    if (chosen)
        g_free(plainest.reason);
    else
        *refusal = plainest;
    return chosen;
}
