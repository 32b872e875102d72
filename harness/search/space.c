#include "search/space.h"

#include <string.h>

int space_parameter(const Space *space, const char *name)
{
    for (unsigned p = 0; p < space->parameter_count; p++)
        if (strcmp(space->parameters[p].name, name) == 0)
            return (int)p;
    return -1;
}
