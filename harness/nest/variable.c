#include "nest/variable.h"

static const struct {
    const char *name;
    unsigned bytes;
    bool is_floating, is_unsigned;
} types[] = {
    [VALUE_I8] = {"signed char", 1, false, false}, [VALUE_U8] = {"unsigned char", 1, false, true},
    [VALUE_I16] = {"short", 2, false, false},      [VALUE_U16] = {"unsigned short", 2, false, true},
    [VALUE_I32] = {"int", 4, false, false},        [VALUE_U32] = {"unsigned", 4, false, true},
    [VALUE_I64] = {"long", 8, false, false},       [VALUE_U64] = {"unsigned long", 8, false, true},
    [VALUE_F32] = {"float", 4, true, false},       [VALUE_F64] = {"double", 8, true, false},
};

const char *value_type_name(ValueType type)
{
    return types[type].name;
}

unsigned value_type_bytes(ValueType type)
{
    return types[type].bytes;
}

bool value_type_is_floating(ValueType type)
{
    return types[type].is_floating;
}

bool value_type_is_unsigned(ValueType type)
{
    return types[type].is_unsigned;
}
