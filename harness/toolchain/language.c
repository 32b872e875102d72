#include "toolchain/language.h"

#include "base/words.h"

#include <string.h>

bool language_of_path(const char *path, Language *language)
{
    static const char *const suffixes[] = {
        [LANGUAGE_C] = "\\.[ci]$",
        [LANGUAGE_CXX] = "\\.(cc|cp|cxx|cpp|CPP|c\\+\\+|C|ii)$",
        [LANGUAGE_FORTRAN] = "(?i)\\.(f|for|ftn|fpp|f90|f95|f03|f08)$",
        [LANGUAGE_ASSEMBLY] = "\\.(s|S|sx)$",
        [LANGUAGE_OBJECT] = "\\.(o|a|so(\\.\\d+)*)$",
    };
    for (Language candidate = 0; candidate < G_N_ELEMENTS(suffixes); candidate++) {
        if (g_regex_match_simple(suffixes[candidate], path, G_REGEX_RAW, 0)) {
            *language = candidate;
            return true;
        }
    }
    return false;
}

/* Drivers that go together, by Language. */
static const char *const FAMILIES[][LANGUAGE_FORTRAN + 1] = {
    {"clang", "clang++", NULL},
    {"gcc", "g++", "gfortran"},
    {"mpicc", "mpicxx", "mpifort"},
    {"cc", "c++", "gfortran"},
};

/* `word` with its driver's name changed to that for `language`; "" if the family has none, NULL if it is no driver. */
static char *sibling(const char *word, Language language)
{
    for (size_t family = 0; family < G_N_ELEMENTS(FAMILIES); family++) {
        for (Language own = LANGUAGE_C; own <= LANGUAGE_FORTRAN && FAMILIES[family][own]; own++) {
            g_autofree char *name = g_regex_escape_string(FAMILIES[family][own], -1);
            g_autofree char *pattern = g_strdup_printf("(?<=^|[/-])%s(?=(-[^/]*)?$)", name);
            g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
            if (!g_regex_match(regex, word, 0, NULL))
                continue;
            /* Whoever builds with g++ has had their .c files compiled as C++, and their headers may count on it. */
            const char *wanted = FAMILIES[family][own == LANGUAGE_CXX && language == LANGUAGE_C ? own : language];
            return wanted ? g_regex_replace_literal(regex, word, -1, 0, wanted, 0, NULL) : g_strdup("");
        }
    }
    return NULL;
}

GStrv language_compiler(Language language, const char *const *cc)
{
    if (language > LANGUAGE_FORTRAN)
        language = LANGUAGE_C;
    g_auto(GStrv) command = words_copy(cc);
    for (GStrv word = command; *word && **word != '-'; word++) {
        g_autofree char *changed = sibling(*word, language);
        if (changed && !*changed)
            return words_copy((const char *[]){"gfortran", NULL});
        if (changed) {
            g_free(*word);
            *word = g_steal_pointer(&changed);
            break;
        }
    }
    return g_steal_pointer(&command);
}

bool language_takes_flag(Language language, const char *flag)
{
    if (!g_str_has_prefix(flag, "-std="))
        return true;
    const bool is_fortran = g_regex_match_simple("=(f\\d|gnu$|legacy$)", flag, G_REGEX_RAW, 0);
    return language == (strstr(flag, "++") ? LANGUAGE_CXX : is_fortran ? LANGUAGE_FORTRAN : LANGUAGE_C);
}
