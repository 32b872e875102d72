/* The sizes of C's types, and values that have members. */
#include "model/reuse/follow/walker.h"

/* A longer list of initialisers is a table of data. */
enum { MAX_INITIALISERS = 64 };

CXType type_of(const Node *node)
{
    return clang_getCanonicalType(clang_getCursorType(node->cursor));
}

bool type_is_integer(CXType type)
{
    return (type.kind >= CXType_Bool && type.kind <= CXType_Int128) || type.kind == CXType_Enum;
}

bool type_is_array(CXType type)
{
    return clang_getArrayElementType(type).kind != CXType_Invalid;
}

/* Those that have a length, down to the first pointer. */
static unsigned dimensions_of(CXType type)
{
    unsigned dimensions = 0;
    for (; type_is_array(type); type = type_pointee(type))
        dimensions += type.kind != CXType_IncompleteArray;
    return dimensions;
}

const Quantity *type_bytes(Walker *walker, CXType type, const Lengths *lengths)
{
    if (!type_is_array(type))
        return quantity_number(walker->arena, (double)MAX(1, clang_Type_getSizeOf(type)));
    const unsigned inner = dimensions_of(type_pointee(type));
    const Quantity *length = type.kind == CXType_ConstantArray ? integer_extent(walker, (long)clang_getArraySize(type))
                             : lengths && inner < lengths->count ? lengths->of[inner]
                                                                 : walker->any_length;
    return integer_apply(walker, CXBinaryOperator_Mul, length, type_bytes(walker, type_pointee(type), lengths));
}

const Lengths *type_lengths(Walker *walker, const Node *node, unsigned children)
{
    const CXType type = type_of(node);
    /* They differ where a typedef spells some. */
    if (children == 0 || children > MAX_RANK ||
        children != dimensions_of(type.kind == CXType_Pointer ? type_pointee(type) : type))
        return NULL;
    Lengths *lengths = arena_make(walker->arena, Lengths, .count = children);
    for (unsigned c = 0; c < children; c++) {
        const Quantity *length = walk_expression(walker, node->children[c]).number;
        lengths->of[c] = length && quantity_depth_of(length, true) == 0 ? length : walker->any_length;
    }
    return lengths;
}

typedef struct {
    CXCursor cursor; /* of a field */
    CXType type;
    const Quantity *offset;
} Member;

typedef struct {
    Arena *arena;
    GArray *members;
} Listing;

static enum CXVisitorResult add_field(CXCursor field, CXClientData data)
{
    const Listing *listing = data;
    const Member member = {field, clang_getCanonicalType(clang_getCursorType(field)),
                           quantity_number(listing->arena, (double)clang_Cursor_getOffsetOfField(field) / 8)};
    g_array_append_val(listing->members, member);
    return CXVisit_Continue;
}

/* The fields of a struct, or the elements of a short array. */
static GArray *members_of(Walker *walker, CXType type)
{
    Listing listing = {walker->arena, g_array_new(false, false, sizeof(Member))};
    if (type.kind == CXType_Record)
        clang_Type_visitFields(type, add_field, &listing);
    const long long length = clang_getArraySize(type);
    for (long long e = 0; e < length && length <= MAX_INITIALISERS; e++) {
        const Member member = {clang_getNullCursor(), type_pointee(type),
                               quantity_scale(type_bytes(walker, type_pointee(type), NULL), (double)e)};
        g_array_append_val(listing.members, member);
    }
    walker->steps += listing.members->len;
    return listing.members;
}

static bool has_members(CXType type)
{
    return type.kind == CXType_Record || type_is_array(type);
}

void type_store(Walker *walker, Value place, Value value, CXType type)
{
    if (!has_members(type)) {
        memory_store(walker, place, value);
        return;
    }
    g_autoptr(GArray) members = members_of(walker, type);
    for (unsigned m = 0; m < members->len && walker->steps < MAX_STEPS; m++) {
        const Member *member = &g_array_index(members, Member, m);
        const Value from = value_moved(value, member->offset);
        type_store(walker, value_moved(place, member->offset),
                   has_members(member->type) ? from : memory_load(walker, from, member->type, false), member->type);
    }
}

static enum CXChildVisitResult find_designator(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData field)
{
    if (cursor.kind == CXCursor_MemberRef)
        *(CXCursor *)field = clang_getCursorReferenced(cursor);
    return CXChildVisit_Break;
}

/* The member that `.name = value` sets; none for `[index] = value`. */
static unsigned designated_member(const GArray *members, const Node *item)
{
    CXCursor field = clang_getNullCursor();
    clang_visitChildren(item->cursor, find_designator, &field);
    unsigned m = 0;
    while (m < members->len &&
           (clang_Cursor_isNull(field) || !clang_equalCursors(field, g_array_index(members, Member, m).cursor)))
        m++;
    return m;
}

void type_initialise(Walker *walker, Value place, const Node *initialiser, CXType type)
{
    if (initialiser->kind != CXCursor_InitListExpr) {
        type_store(walker, place, walk_expression(walker, initialiser), type);
        return;
    }
    g_autoptr(GArray) members = members_of(walker, type);
    for (unsigned c = 0, m = 0; c < MIN(initialiser->count, MAX_INITIALISERS); c++, m++) {
        const Node *item = initialiser->children[c];
        if (item->kind == CXCursor_UnexposedExpr && item->count > 0 && type_of(item).kind == CXType_Void) {
            m = designated_member(members, item);
            item = item->children[item->count - 1];
        }
        const Member *member = m < members->len ? &g_array_index(members, Member, m) : NULL;
        if (member)
            type_initialise(walker, value_moved(place, member->offset), item, member->type);
        else
            walk_expression(walker, item);
    }
}
