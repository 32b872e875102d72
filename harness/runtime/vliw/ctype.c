#include <ctype.h>

#define WITHIN(low, high) ((unsigned)c - (low) <= (high) - (low))
#define DEFINE(name, value)                                                                                            \
    int name(int c)                                                                                                    \
    {                                                                                                                  \
        return value;                                                                                                  \
    }

DEFINE(isascii, WITHIN(0, 127))
DEFINE(isdigit, WITHIN('0', '9'))
DEFINE(islower, WITHIN('a', 'z'))
DEFINE(isupper, WITHIN('A', 'Z'))
DEFINE(isalpha, islower(c) || isupper(c))
DEFINE(isalnum, isalpha(c) || isdigit(c))
DEFINE(isxdigit, isdigit(c) || WITHIN('a', 'f') || WITHIN('A', 'F'))
DEFINE(isblank, c == ' ' || c == '\t')
DEFINE(isspace, c == ' ' || WITHIN('\t', '\r'))
DEFINE(isgraph, WITHIN('!', '~'))
DEFINE(isprint, WITHIN(' ', '~'))
DEFINE(iscntrl, isascii(c) && !isprint(c))
DEFINE(ispunct, isgraph(c) && !isalnum(c))
DEFINE(tolower, isupper(c) ? c - 'A' + 'a' : c)
DEFINE(toupper, islower(c) ? c - 'a' + 'A' : c)
