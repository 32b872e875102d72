#include "nest/read/type.h"

#include "nest/read/unit.h"

#include <limits.h>

static const char *classify_element(CXType type, ValueType *element)
{
    static const struct {
        enum CXTypeKind kind;
        ValueType type;
    } numbers[] = {
        {CXType_Char_S, VALUE_I8},     {CXType_SChar, VALUE_I8},   {CXType_Char_U, VALUE_U8},
        {CXType_UChar, VALUE_U8},      {CXType_Short, VALUE_I16},  {CXType_UShort, VALUE_U16},
        {CXType_Int, VALUE_I32},       {CXType_UInt, VALUE_U32},   {CXType_Long, VALUE_I64},
        {CXType_LongLong, VALUE_I64},  {CXType_ULong, VALUE_U64},  {CXType_Float, VALUE_F32},
        {CXType_ULongLong, VALUE_U64}, {CXType_Double, VALUE_F64},
    };
    for (size_t n = 0; n < G_N_ELEMENTS(numbers); n++)
        if (numbers[n].kind == type.kind) {
            *element = numbers[n].type;
            return NULL;
        }
    switch (type.kind) {
    case CXType_Pointer:
        return "a pointer to pointers";
    case CXType_LongDouble:
        return "long double";
    case CXType_Record:
        return "a struct or union";
    case CXType_Complex:
        return "complex";
    case CXType_Bool:
        return "bool";
    case CXType_Enum:
        return "an enum";
    case CXType_Void:
        return "void";
    default:
        return "not a plain number";
    }
}

/* What a pointer or array holds; an invalid type for anything else. */
CXType type_pointee(CXType type)
{
    return type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getArrayElementType(type);
}

static bool is_typedef(CXType type)
{
    while (type_pointee(type).kind != CXType_Invalid)
        type = type_pointee(type);
    return type.kind < CXType_FirstBuiltin || type.kind > CXType_LastBuiltin;
}

/* libclang shows `a[restrict n]` as an array, whose qualifier is found only in its spelling. */
static bool is_restrict(CXType type)
{
    if (clang_isRestrictQualifiedType(clang_getCanonicalType(type)))
        return true;
    if (clang_getArrayElementType(type).kind == CXType_Invalid)
        return false;
    g_autofree char *spelling = string_take(clang_getTypeSpelling(type));
    return g_regex_match_simple("^[^[]*\\[(const )?(__)?restrict\\b", spelling, 0, 0);
}

DataType data_type(CXType type)
{
    CXType level = clang_getCanonicalType(type);
    DataType data = {
        .is_pointer = level.kind == CXType_Pointer, .is_restrict = is_restrict(type), .is_typedef = is_typedef(type)};
    for (;; level = type_pointee(level)) {
        data.is_volatile |= clang_isVolatileQualifiedType(level) != 0;
        data.is_const |= level.kind != CXType_Pointer && clang_isConstQualifiedType(level);
        if (type_pointee(level).kind == CXType_Invalid || (level.kind == CXType_Pointer && data.rank > 0))
            break;
        if (data.rank == MAX_RANK) {
            data.problem = "an array of too many dimensions";
            return data;
        }
        data.extents[data.rank++] = level.kind == CXType_ConstantArray   ? (long)clang_getArraySize(level)
                                    : level.kind == CXType_VariableArray ? EXTENT_VARIABLE
                                                                         : EXTENT_OPEN;
    }
    data.problem = classify_element(level, &data.element);
    return data;
}

DataType data_type_as_stored(CXType type)
{
    DataType data = data_type(type);
    CXType element = clang_getCanonicalType(type);
    for (unsigned d = 0; d < data.rank; d++)
        element = type_pointee(element);
    if (element.kind == CXType_Bool && data.rank == 0) {
        data.problem = NULL;
        data.element = VALUE_U8;
    } else if (element.kind == CXType_Enum && data.rank == 0) {
        const CXType integer = clang_getEnumDeclIntegerType(clang_getTypeDeclaration(element));
        data.problem = classify_element(clang_getCanonicalType(integer), &data.element);
    } else if (element.kind == CXType_Complex && data.rank > 0 && data.rank < MAX_RANK) {
        data.problem = classify_element(clang_getElementType(element), &data.element);
        data.extents[data.rank++] = 2;
    }
    return data;
}

bool data_type_is_number(const DataType *type)
{
    return !type->problem && !type->is_volatile && type->rank == 0;
}

bool data_type_is_integer(const DataType *type)
{
    return data_type_is_number(type) && !value_type_is_floating(type->element);
}

long integer_maximum(ValueType type)
{
    const unsigned bits = 8 * value_type_bytes(type) - !value_type_is_unsigned(type);
    return bits >= 63 ? LONG_MAX : (1L << bits) - 1;
}

long integer_minimum(ValueType type)
{
    return value_type_is_unsigned(type) ? 0 : -integer_maximum(type) - 1;
}
