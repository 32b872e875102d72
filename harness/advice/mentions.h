/* The members of a structure that a loop's source names. A vectorised loop may load whole structures and throw most of
 * each away, which its addresses cannot show. Private to this folder. */
#pragma once

#include "trace/variable.h"

/* The text of the innermost C or C++ loop round lines `first` to `last` of a file, without comments. NULL if there is
 * none, or if it might use members that it does not name, through a call or a copy. */
char *mentions_loop(const char *path, unsigned first, unsigned last);

bool mentions_member(const char *loop, const DataMember *member);
