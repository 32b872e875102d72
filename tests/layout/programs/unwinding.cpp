// Whatever depends on call-frame information and exception tables, and prints what it saw.
#include "shared.h"

#include <cstdio>
#include <execinfo.h>
#include <pthread.h>

extern "C" long interpret(long steps);
extern "C" long oddities(long seed);

namespace
{

long destroyed;

struct Guard {
    long worth;
    ~Guard()
    {
        destroyed = destroyed * 3 % 1000003 + worth;
    }
};

struct Shape {
    virtual long area(long scale) const = 0;
    virtual ~Shape() = default;
};

template <int SIDES> struct Polygon : Shape {
    long area(long scale) const override
    {
        if (scale % (SIDES * 11) == 0)
            throw SIDES;
        return SIDES * scale;
    }
};

__attribute__((noinline)) long frames()
{
    void *addresses[64];
    return backtrace(addresses, 64);
}

// Eight arguments are pushed, and the array realigns the stack.
__attribute__((noinline)) long many(long a, long b, long c, long d, long e, long f, long g, long h)
{
    alignas(64) volatile long wide[8] = {a, b, c, d, e, f, g, h};
    volatile char *more = static_cast<char *>(__builtin_alloca(a % 5 + 1));
    *more = 1;
    return wide[a % 8] + (a % 7 == 0 ? frames() : classify(b + *more));
}

__attribute__((noinline)) long descend(long depth, long seed)
{
    Guard guard{depth};
    if (depth == 0)
        return many(seed, seed + 1, 2, 3, 4, 5, 6, depth);
    long sum = 0;
    for (long i = 0; i < 2; i++) {
        try {
            sum += descend(depth - 1, seed * 2 + i) * (i + depth);
        } catch (int thrown) {
            if (thrown % depth == 0)
                throw static_cast<double>(thrown);
            sum += thrown + frames();
        } catch (Oops &oops) {
            if (oops.code % 2)
                throw;
            sum -= oops.code;
        }
    }
    return sum;
}

void *leave_early(void *result)
{
    Guard guard{*static_cast<long *>(result) = oddities(3)};
    pthread_exit(nullptr);
}

} // namespace

int main()
{
    const Polygon<3> triangle;
    const Polygon<4> square;
    const Shape *volatile shapes[] = {&triangle, &square};
    long sum = interpret(2000);
    for (long seed = 1; seed < 70; seed++) {
        try {
            sum += shapes[seed % 2]->area(seed) + classify_elsewhere(seed) + oddities(seed);
            sum += descend(2, seed);
        } catch (double thrown) {
            sum += static_cast<long>(thrown);
        } catch (...) {
            sum ^= seed;
        }
    }
    long result = 0;
    pthread_t thread;
    pthread_create(&thread, nullptr, leave_early, &result);
    pthread_join(thread, nullptr);
    std::printf("%ld %ld %ld\n", sum, destroyed, result);
}
