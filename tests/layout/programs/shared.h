// An inline function with a jump table, which both C++ files compile and the linker keeps once.
#pragma once

struct Oops {
    long code;
};

long classify_elsewhere(long value);

__attribute__((noinline)) inline long classify(long value)
{
    static long calls;
    switch (value % 23) {
    case 0:
        return calls += 2;
    case 1:
        throw static_cast<int>(value);
    case 2:
        return calls++ * value;
    case 3:
        throw Oops{value / 3};
    case 4:
        return calls ^= value;
    case 5:
        return calls - value;
    default:
        return value;
    }
}
