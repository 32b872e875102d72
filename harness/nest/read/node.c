/* What a node of the syntax tree is, judged by its shape. */
#include "nest/read/syntax.h"

#include <string.h>

bool node_contains(const Node *outer, const Node *inner)
{
    return outer->index <= inner->index && inner->index <= outer->last;
}

bool node_is_loop(const Node *node)
{
    return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt || node->kind == CXCursor_DoStmt;
}

static bool is_step(const Node *node)
{
    return node->unary >= CXUnaryOperator_PostInc && node->unary <= CXUnaryOperator_PreDec;
}

bool node_is_assignment(const Node *node)
{
    return node->binary == CXBinaryOperator_Assign || node->kind == CXCursor_CompoundAssignOperator || is_step(node);
}

static bool is_math_function(const char *name)
{
    return g_regex_match_simple("^(__builtin_)?(l{0,2}abs|(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|sqrt|"
                                "cbrt|hypot|erfc?|tgamma|fabs|floor|ceil|trunc|l{0,2}(round|rint)|nearbyint|fmod|"
                                "remainder|copysign|fdim|fmax|fmin|fma|ldexp|inf|huge_val)f?)$",
                                name, 0, 0);
}

bool node_is_math_call(const Node *node)
{
    if (node->kind != CXCursor_CallExpr || node->count == 0)
        return false;
    const Node *callee = node_bare(node->children[0]);
    const CXCursor function = clang_getCursorReferenced(callee->cursor);
    if (callee->kind != CXCursor_DeclRefExpr || function.kind != CXCursor_FunctionDecl)
        return false;
    g_autofree char *name = cursor_name(function);
    return clang_Cursor_isNull(clang_getCursorDefinition(function)) && is_math_function(name);
}

static bool is_wrapper(const Node *node)
{
    return node->is_implicit || node->kind == CXCursor_ParenExpr;
}

const Node *node_bare(const Node *node)
{
    while (is_wrapper(node))
        node = node->children[0];
    return node;
}

const Node *node_user(const Node *node)
{
    while (is_wrapper(node->parent))
        node = node->parent;
    return node->parent;
}

const Node *node_initialiser(const Node *declaration)
{
    if (declaration->count == 0 || clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration->cursor)))
        return NULL;
    return declaration->children[declaration->count - 1];
}

const Node *node_element(const Node *use)
{
    for (unsigned d = use->declared->type.rank; d > 0; d--) {
        use = node_user(use);
        if (use->kind != CXCursor_ArraySubscriptExpr && use->unary != CXUnaryOperator_Deref)
            return NULL;
    }
    return use;
}

bool node_constant(const Node *node, long *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(node->cursor);
    if (!result)
        return false;
    bool is_known = clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_known) {
        *value = (long)clang_EvalResult_getAsLongLong(result);
        is_known = *value >= 0 || !clang_EvalResult_isUnsignedInt(result);
    }
    clang_EvalResult_dispose(result);
    return is_known;
}

Use node_use(const Node *node)
{
    while (node->parent->kind == CXCursor_ParenExpr || node->parent->unary == CXUnaryOperator_Extension)
        node = node->parent;
    const Node *user = node->parent;
    if (node_is_assignment(user) && user->children[0] == node)
        return user->binary == CXBinaryOperator_Assign ? USE_WRITE : USE_UPDATE;
    const bool may_pass_it_on = user->kind == CXCursor_GCCAsmStmt || user->kind == CXCursor_GenericSelectionExpr ||
                                (user->kind == CXCursor_UnexposedExpr && !user->is_implicit);
    return user->unary == CXUnaryOperator_AddrOf || may_pass_it_on ? USE_ADDRESS : USE_READ;
}

static bool names(const Node *node, const Declared *variable)
{
    return node_bare(node)->declared == variable;
}

static bool match_start(const Node *start, LoopHeader *header)
{
    if (start->kind == CXCursor_DeclStmt && start->count == 1) {
        header->iterator = start->children[0]->declared;
        header->start = node_initialiser(start->children[0]);
    } else if (node_bare(start)->binary == CXBinaryOperator_Assign) {
        header->iterator = node_bare(node_bare(start)->children[0])->declared;
        header->start = node_bare(start)->children[1];
    }
    return header->iterator && header->start;
}

static bool match_step(const Node *step, LoopHeader *header)
{
    if (!node_is_assignment(step) || !names(step->children[0], header->iterator))
        return false;
    if (is_step(step)) {
        header->sign = step->unary == CXUnaryOperator_PostInc || step->unary == CXUnaryOperator_PreInc ? 1 : -1;
        return true;
    }
    const Node *sum = step->binary == CXBinaryOperator_Assign ? node_bare(step->children[1]) : step;
    const bool adds = sum->binary == (sum == step ? CXBinaryOperator_AddAssign : CXBinaryOperator_Add);
    if (!adds && sum->binary != (sum == step ? CXBinaryOperator_SubAssign : CXBinaryOperator_Sub))
        return false;
    const unsigned side = adds && !names(sum->children[0], header->iterator);
    header->sign = adds ? 1 : -1;
    header->step = sum->children[1 - side];
    return names(sum->children[side], header->iterator);
}

static bool match_countdown(const Node *test, LoopHeader *header)
{
    if (test->binary != CXBinaryOperator_GT)
        return false;
    const Node *step = node_bare(test->children[0]);
    header->steps_in_test = true;
    return step->unary == CXUnaryOperator_PostDec && match_step(step, header);
}

bool node_loop_header(const Node *loop, LoopHeader *header)
{
    *header = (LoopHeader){0};
    /* libclang leaves out the parts that are empty. */
    if (loop->kind != CXCursor_ForStmt || loop->count < 3 || !match_start(loop->children[0], header))
        return false;
    header->test = loop->children[1];
    header->body = loop->children[loop->count - 1];
    if (loop->count == 4 ? !match_step(node_bare(loop->children[2]), header)
                         : !match_countdown(node_bare(header->test), header))
        return false;
    for (unsigned u = 0; u < header->iterator->uses->len; u++) {
        const Node *use = header->iterator->uses->pdata[u];
        if (node_contains(header->body, use) && node_use(use) != USE_READ)
            return false;
    }
    return true;
}
