/* The machine cannot divide, so the compiler calls these wherever the divisor is not a small constant. */

unsigned __vliw_divide_u32(unsigned dividend, unsigned divisor)
{
    if (divisor == 0)
        __builtin_trap();
    if (dividend < divisor)
        return 0;
    unsigned quotient = 0;
    const int places = __builtin_clz(divisor) - __builtin_clz(dividend);
    divisor <<= places;
    for (unsigned bit = 1U << places; bit != 0; bit >>= 1, divisor >>= 1) {
        const unsigned taken = dividend >= divisor ? divisor : 0;
        quotient |= taken ? bit : 0;
        dividend -= taken;
    }
    return quotient;
}

unsigned long long __vliw_divide_u64(unsigned long long dividend, unsigned long long divisor)
{
    if (divisor == 0)
        __builtin_trap();
    if (dividend < divisor)
        return 0;
    if (dividend >> 32 == 0)
        return __vliw_divide_u32((unsigned)dividend, (unsigned)divisor);
    unsigned long long quotient = 0;
    const int places = __builtin_clzll(divisor) - __builtin_clzll(dividend);
    divisor <<= places;
    for (unsigned long long bit = 1ULL << places; bit != 0; bit >>= 1, divisor >>= 1) {
        if (dividend >= divisor) {
            quotient |= bit;
            dividend -= divisor;
        }
    }
    return quotient;
}

int __vliw_divide_s32(int dividend, int divisor)
{
    const unsigned x = (unsigned)dividend, y = (unsigned)divisor;
    const unsigned quotient = __vliw_divide_u32(dividend < 0 ? -x : x, divisor < 0 ? -y : y);
    return (int)((dividend ^ divisor) < 0 ? -quotient : quotient);
}

long long __vliw_divide_s64(long long dividend, long long divisor)
{
    const unsigned long long x = (unsigned long long)dividend, y = (unsigned long long)divisor;
    const unsigned long long quotient = __vliw_divide_u64(dividend < 0 ? -x : x, divisor < 0 ? -y : y);
    return (long long)((dividend ^ divisor) < 0 ? -quotient : quotient);
}
