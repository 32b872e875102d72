#include "shared.h"

// branches.inc has a function of this name too.
extern "C" {
__attribute__((noinline)) static long twin(long value)
{
    return value % 3 ? value * 5 : value + 9;
}
}

long classify_elsewhere(long value)
{
    return classify(twin(value)) + 1;
}
