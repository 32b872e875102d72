/* From types to the shapes of data. */
#include "trace/debug/index.h"

#include <dwarf.h>
#include <string.h>

static bool is_record(Dwarf_Die *type)
{
    const int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool is_pointer(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_pointer_type;
}

/* Past names, qualifiers and references. False for void. */
static bool peel(Dwarf_Die *type)
{
    while (dwarf_peel_type(type, type) == 0) {
        if (dwarf_tag(type) != DW_TAG_reference_type && dwarf_tag(type) != DW_TAG_rvalue_reference_type)
            return true;
        if (!die_follow(type, DW_AT_type, type))
            break;
    }
    return false;
}

static bool is_template(Dwarf_Die *type, const char *const *names)
{
    const char *name = is_record(type) ? dwarf_diename(type) : NULL;
    g_autofree char *stem = name && strchr(name, '<') ? g_strndup(name, strcspn(name, "<")) : NULL;
    return stem && g_strv_contains(names, stem);
}

/* Steps to what a pointer points at, or to what a container keeps side by side on the heap. */
static bool enter_block(Dwarf_Die *type)
{
    static const char *const containers[] = {"vector", "valarray", "unique_ptr", "shared_ptr", "basic_string", NULL};
    if (is_pointer(type))
        return die_follow(type, DW_AT_type, type);
    Dwarf_Die child;
    if (is_template(type, containers))
        FOR_CHILDREN (child, type)
            if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
                return die_follow(&child, DW_AT_type, type);
    return false;
}

static bool find_member(Dwarf_Die *type, const char *name)
{
    Dwarf_Die child, base;
    FOR_CHILDREN (child, type) {
        if (dwarf_tag(&child) == DW_TAG_member && (!name || g_strcmp0(dwarf_diename(&child), name) == 0))
            return die_follow(&child, DW_AT_type, type);
        if (name && dwarf_tag(&child) == DW_TAG_inheritance && die_follow(&child, DW_AT_type, &base) && peel(&base) &&
            find_member(&base, name)) {
            *type = base;
            return true;
        }
    }
    return false;
}

static bool enter_element(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_array_type ? die_follow(type, DW_AT_type, type) : enter_block(type);
}

bool type_along(Dwarf_Die *type, const char *path)
{
    while (*path) {
        if (!peel(type))
            return false;
        if (g_str_has_prefix(path, "[]")) {
            path += strlen("[]");
            if (!enter_element(type))
                return false;
            continue;
        }
        path += strspn(path, "->.%");
        g_autofree char *name = g_strndup(path, strcspn(path, "-.%["));
        path += strlen(name);
        Dwarf_Die inner = *type;
        if (enter_element(&inner) && peel(&inner))
            *type = inner;
        if (!find_member(type, name))
            return false;
    }
    return true;
}

static size_t length_of(Dwarf_Die *range, bool is_fortran)
{
    Dwarf_Attribute found;
    Dwarf_Word upper = 0, lower = is_fortran;
    if (dwarf_hasattr(range, DW_AT_count))
        return die_number(range, DW_AT_count);
    if (dwarf_formudata(dwarf_attr(range, DW_AT_upper_bound, &found), &upper) != 0 ||
        (dwarf_attr(range, DW_AT_lower_bound, &found) && dwarf_formudata(&found, &lower) != 0))
        return 0;
    return upper - lower + 1;
}

static void add_dimensions(DataShape *shape, Dwarf_Die *array)
{
    const bool is_fortran = die_is_fortran(array);
    const unsigned first = shape->rank;
    Dwarf_Die range;
    FOR_CHILDREN (range, array) {
        if (dwarf_tag(&range) != DW_TAG_subrange_type || shape->rank == SHAPE_MOST_RANK)
            continue;
        const unsigned place = is_fortran ? first : shape->rank;
        memmove(&shape->lengths[place + 1], &shape->lengths[place], (shape->rank++ - place) * sizeof(size_t));
        shape->lengths[place] = length_of(&range, is_fortran);
    }
}

static const char *type_name(Symbols *symbols, Dwarf_Die type)
{
    const int tag = dwarf_tag(&type);
    const char *name = dwarf_diename(&type);
    Dwarf_Die inner, unit;
    if (name) {
        const int language = dwarf_srclang(dwarf_diecu(&type, &unit, NULL, NULL));
        const bool is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
        return tag == DW_TAG_structure_type && is_c ? symbols_keep_text(symbols, g_strconcat("struct ", name, NULL))
                                                    : name;
    }
    if (is_record(&type))
        return "struct";
    name = die_follow(&type, DW_AT_type, &inner) ? type_name(symbols, inner) : "void";
    return is_pointer(&type) ? symbols_keep_text(symbols, g_strconcat(name, " *", NULL)) : name;
}

static void add_members(Symbols *symbols, DataShape *shape, Dwarf_Die *record)
{
    GArray *members = symbols_new_array(symbols, sizeof(DataMember));
    Dwarf_Die child, type;
    FOR_CHILDREN (child, record) {
        Dwarf_Word bytes = 0;
        if ((dwarf_tag(&child) != DW_TAG_member && dwarf_tag(&child) != DW_TAG_inheritance) ||
            !dwarf_hasattr(&child, DW_AT_data_member_location) || !die_follow(&child, DW_AT_type, &type))
            continue;
        const DataMember member = {dwarf_diename(&child) ? dwarf_diename(&child) : type_name(symbols, type),
                                   die_number(&child, DW_AT_data_member_location),
                                   dwarf_aggregate_size(&type, &bytes) == 0 ? bytes : 0};
        g_array_append_val(members, member);
    }
    shape->members = (const void *)members->data;
    shape->member_count = members->len;
}

DataShape shape_of_type(Symbols *symbols, Dwarf_Die type, bool is_owner)
{
    DataShape shape = {0};
    Dwarf_Die bare = type;
    if (!peel(&bare))
        return shape;
    if (is_owner && dwarf_tag(&bare) != DW_TAG_array_type) {
        const bool is_smart = is_template(&bare, (const char *const[]){"unique_ptr", "shared_ptr", NULL});
        if (!enter_block(&bare))
            return shape;
        type = bare;
        shape.rank = !(is_smart && dwarf_tag(&type) == DW_TAG_array_type);
    }
    for (bare = type; peel(&bare); bare = type) {
        const bool is_wrapped = is_template(&bare, (const char *const[]){"array", NULL}) && find_member(&bare, NULL);
        if (!is_wrapped && (dwarf_tag(&bare) != DW_TAG_array_type || dwarf_hasattr(&bare, DW_AT_GNU_vector))) {
            Dwarf_Word bytes = 0;
            shape.element_type = type_name(symbols, type);
            shape.element_bytes = dwarf_aggregate_size(&bare, &bytes) == 0 ? bytes : 0;
            if (is_record(&bare))
                add_members(symbols, &shape, &bare);
            return shape;
        }
        type = bare;
        if (is_wrapped)
            continue;
        add_dimensions(&shape, &bare);
        if (!die_follow(&bare, DW_AT_type, &type))
            break;
    }
    return (DataShape){0};
}
