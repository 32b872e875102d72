/* What a pointer can point into, and the type that C's aliasing rules give an access. */
#include "vliw/compile/lower/lower.h"

#include <string.h>

enum { MOST_JOINS = 32, MOST_USES = 2048 };

typedef struct {
    LLVMValueRef object;
    LLVMValueRef joins[MOST_JOINS]; /* the phis and selects that have been passed */
    unsigned join_count;
} Origin;

static bool is_offset(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

static bool is_join(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

/* False if the pointer can come from more than one object. */
static bool trace(Origin *origin, LLVMValueRef pointer)
{
    while (is_offset(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    if (!is_join(pointer)) {
        origin->object = origin->object ? origin->object : pointer;
        return origin->object == pointer;
    }
    for (unsigned i = 0; i < origin->join_count; i++)
        if (origin->joins[i] == pointer)
            return true;
    if (origin->join_count == MOST_JOINS)
        return false;
    origin->joins[origin->join_count++] = pointer;
    for (unsigned i = LLVMIsASelectInst(pointer) ? 1 : 0; i < (unsigned)LLVMGetNumOperands(pointer); i++)
        if (!trace(origin, LLVMGetOperand(pointer, i)))
            return false;
    return true;
}

static bool forgets_pointer(LLVMValueRef call, LLVMValueRef pointer)
{
    const unsigned no_capture = LLVMGetEnumAttributeKindForName("nocapture", strlen("nocapture"));
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    for (unsigned a = 0; a < LLVMGetNumArgOperands(call); a++)
        if (LLVMGetOperand(call, a) == pointer &&
            !(callee && no_capture != 0 && LLVMGetEnumAttributeAtIndex(callee, a + 1, no_capture)))
            return false;
    return true;
}

/* Whether the user keeps the pointer to itself. A global that is passed on would have another name in the callee. */
static bool is_discreet(LLVMValueRef user, LLVMValueRef pointer, LLVMValueRef object)
{
    if (is_join(user))
        return trace(&(Origin){.object = object}, user);
    if (LLVMIsACallInst(user))
        return LLVMIsAMemIntrinsic(user) || (LLVMIsAAllocaInst(object) && forgets_pointer(user, pointer));
    return is_offset(user) || LLVMIsALoadInst(user) || LLVMIsAICmpInst(user) ||
           (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer);
}

static bool is_hidden(LLVMValueRef object)
{
    g_autoptr(GPtrArray) pointers = g_ptr_array_new();
    g_ptr_array_add(pointers, object);
    unsigned uses = 0;
    for (unsigned p = 0; p < pointers->len; p++) {
        for (LLVMUseRef use = LLVMGetFirstUse(pointers->pdata[p]); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            if (++uses > MOST_USES || !is_discreet(user, pointers->pdata[p], object))
                return false;
            if (is_offset(user) || (is_join(user) && !g_ptr_array_find(pointers, user, NULL)))
                g_ptr_array_add(pointers, user);
        }
    }
    return true;
}

static ObjectKind kind_of(LLVMValueRef function, LLVMValueRef object)
{
    const unsigned no_alias = LLVMGetEnumAttributeKindForName("noalias", strlen("noalias"));
    if (LLVMIsAGlobalVariable(object))
        return LLVMIsGlobalConstant(object) ? OBJECT_CONSTANT : is_hidden(object) ? OBJECT_HIDDEN : OBJECT_GLOBAL;
    if (LLVMIsAAllocaInst(object) && is_fixed_alloca(object))
        return is_hidden(object) ? OBJECT_HIDDEN : OBJECT_PRIVATE;
    if (LLVMIsACallInst(object) && LLVMGetCallSiteEnumAttribute(object, LLVMAttributeReturnIndex, no_alias))
        return OBJECT_PRIVATE;
    for (unsigned p = 0; LLVMIsAArgument(object) && p < LLVMCountParams(function); p++)
        if (LLVMGetParam(function, p) == object)
            return LLVMGetEnumAttributeAtIndex(function, p + 1, no_alias) ? OBJECT_PRIVATE : OBJECT_ARGUMENT;
    return OBJECT_UNKNOWN;
}

static LLVMValueRef node_part(LLVMValueRef node, unsigned index)
{
    return LLVMIsAMDNode(node) && (unsigned)LLVMGetNumOperands(node) > index ? LLVMGetOperand(node, index) : NULL;
}

/* clang's types form a tree under char, which may overlap anything. Only char's own children are told apart. */
static GQuark type_of(LLVMValueRef access)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(access));
    LLVMValueRef tag = LLVMGetMetadata(access, LLVMGetMDKindIDInContext(context, "tbaa", strlen("tbaa")));
    GQuark below = 0;
    for (LLVMValueRef type = node_part(tag, 1); node_part(type, 0); type = node_part(type, 1)) {
        unsigned length = 0;
        const char *text = LLVMGetMDString(node_part(type, 0), &length);
        g_autofree char *name = g_strndup(text, length);
        if (g_strcmp0(name, "omnipotent char") == 0)
            return below;
        below = g_quark_from_string(name);
    }
    return 0;
}

Place lower_place(Lowering *lowering, LLVMValueRef pointer, LLVMValueRef access)
{
    /* Arrays of variable length take each other's memory, whatever their types. */
    Place place = {.type = access && !lowering->emitter.function->moves_stack ? type_of(access) : 0};
    Origin origin = {0};
    if (!trace(&origin, pointer) || !origin.object)
        return place;
    if (!g_hash_table_contains(lowering->objects, origin.object)) {
        const Place found = {.kind = kind_of(lowering->subject, origin.object),
                             .object = g_hash_table_size(lowering->objects)};
        g_hash_table_insert(lowering->objects, origin.object, g_memdup2(&found, sizeof found));
    }
    const Place *known = g_hash_table_lookup(lowering->objects, origin.object);
    return (Place){.kind = known->kind, .object = known->object, .type = place.type};
}
