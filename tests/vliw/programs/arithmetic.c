/* Every integer operation at every width, on the values round the edges, with a checksum for each kind. */
#include <stdint.h>
#include <stdio.h>

static volatile uint64_t values[] = {0,
                                     1,
                                     2,
                                     7,
                                     31,
                                     32,
                                     0x7F,
                                     0x80,
                                     0xFF,
                                     0x7FFF,
                                     0x8000,
                                     0x7FFFFFFF,
                                     0x80000000,
                                     0xFFFFFFFF,
                                     0x100000000,
                                     0x12345678,
                                     INT64_MAX,
                                     UINT64_C(1) << 63,
                                     UINT64_MAX,
                                     -UINT64_C(2),
                                     -UINT64_C(1000),
                                     0xFEDCBA9876543210};
static uint64_t checksum;

static __attribute__((noinline)) void take(uint64_t value)
{
    checksum = (checksum ^ value) * 0x100000001B3 + (checksum >> 29);
}

#define TAKE(value) take((uint64_t)(value))

/* S and U are the signed and unsigned types of a width. */
#define OPERATIONS(name, S, U, bits)                                                                                   \
    static void name(uint64_t first, uint64_t second)                                                                  \
    {                                                                                                                  \
        const U a = (U)(first | 1U * (U)second << ((bits) - 2)), b = (U)second;                                        \
        const S x = (S)a, y = (S)b;                                                                                    \
        const unsigned places = (unsigned)second % (bits);                                                             \
        TAKE((U)(a + b)), TAKE((S)(U)(a - b)), TAKE((U)(1U * a * b) >> ((bits) / 2)), TAKE((U)(1U * a * b));           \
        TAKE((U)(1U * a << places) >> 3), TAKE(a >> places), TAKE(x >> places), TAKE(x >> ((bits) - 3));               \
        TAKE((U)(1U * a << places | a >> ((bits) - places) % (bits))), TAKE((U)(a >> 5 | 1U * b << ((bits) - 5)));     \
        TAKE(a < b), TAKE(a >= b), TAKE(x <= y), TAKE(x > y), TAKE(a == b), TAKE((x > y) - (x < y));                   \
        TAKE(a < b ? a : b), TAKE(x < y ? y : x), TAKE(x < 0 ? (U)(0U - a) : a);                                       \
        TAKE(a > b ? (U)(a - b) : 0), TAKE((U)(a + b) < a ? (U) ~(U)0 : (U)(a + b));                                   \
    }

#define DIVISIONS(name, S, U)                                                                                          \
    static void name(uint64_t first, uint64_t second)                                                                  \
    {                                                                                                                  \
        const U a = (U)first, b = (U)second;                                                                           \
        const S x = (S)a, y = (S)b;                                                                                    \
        if (b != 0 && y != -1)                                                                                         \
            TAKE(a / b), TAKE(a % b), TAKE(x / y), TAKE(x % y);                                                        \
        TAKE(a / 3), TAKE(a / 7), TAKE(a % 10), TAKE(a / 641), TAKE(a / 0x7FFFFFFFU), TAKE(a % 0x80000001U);           \
        TAKE(x / 2), TAKE(x / 7), TAKE(x % 16), TAKE(x / -5), TAKE(x / -64), TAKE(x % 1000), TAKE(x / INT32_MAX);      \
        S signed_result;                                                                                               \
        U result;                                                                                                      \
        TAKE(__builtin_add_overflow(x, y, &signed_result)), TAKE(signed_result);                                       \
        TAKE(__builtin_sub_overflow(x, y, &signed_result)), TAKE(__builtin_mul_overflow(x, y, &signed_result));        \
        TAKE(__builtin_mul_overflow(a, b, &result)), TAKE(result), TAKE(__builtin_sub_overflow(a, b, &result));        \
    }

OPERATIONS(operate8, int8_t, uint8_t, 8)
OPERATIONS(operate16, int16_t, uint16_t, 16)
OPERATIONS(operate32, int32_t, uint32_t, 32)
OPERATIONS(operate64, int64_t, uint64_t, 64)
DIVISIONS(divide8, int8_t, uint8_t)
DIVISIONS(divide16, int16_t, uint16_t)
DIVISIONS(divide32, int32_t, uint32_t)
DIVISIONS(divide64, int64_t, uint64_t)

#ifdef __clang__
__extension__ typedef _BitInt(45) Signed45;
__extension__ typedef unsigned _BitInt(45) Unsigned45;
__extension__ typedef _BitInt(100) Signed100;
__extension__ typedef unsigned _BitInt(100) Unsigned100;
OPERATIONS(operate45, Signed45, Unsigned45, 45)
OPERATIONS(operate100, Signed100, Unsigned100, 100)
#endif

static void count_bits(uint64_t a, uint64_t b)
{
    const uint32_t low = (uint32_t)a;
    TAKE(__builtin_popcount(low)), TAKE(__builtin_popcountll(a ^ b));
    TAKE(__builtin_bswap16((uint16_t)a)), TAKE(__builtin_bswap32(low)), TAKE(__builtin_bswap64(a + b));
    TAKE(low ? __builtin_clz(low) : 32), TAKE(low ? __builtin_ctz(low) : 32);
    TAKE(a ? __builtin_clzll(a) : 64), TAKE(a ? __builtin_ctzll(a) : 64);
#ifdef __clang__
    TAKE(__builtin_bitreverse8((uint8_t)a)), TAKE(__builtin_bitreverse64(a - b));
#endif
}

static void fixed_point(uint64_t a, uint64_t b)
{
    const int64_t sum = (int64_t)(int32_t)a + (int32_t)b;
    const int difference = (int16_t)a - (int16_t)b;
    TAKE((int64_t)(int32_t)a * (int32_t)b >> 15), TAKE((uint64_t)(uint32_t)a * (uint32_t)b);
    TAKE((int64_t)(int32_t)a * -12345), TAKE((int64_t)(int32_t)a * 0x80000000);
    TAKE((int32_t)(sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : sum));
    TAKE((int16_t)(difference > INT16_MAX ? INT16_MAX : difference < INT16_MIN ? INT16_MIN : difference));
}

#define CHECK(kind) check(#kind, kind)

static __attribute__((noinline)) void check(const char *name, void (*kind)(uint64_t, uint64_t))
{
    enum { COUNT = sizeof values / sizeof *values };
    checksum = 0;
    for (int i = 0; i < COUNT * COUNT; i++)
        kind(values[i / COUNT], values[i % COUNT]);
    printf("%s %08x%08x\n", name, (unsigned)(checksum >> 32), (unsigned)checksum);
}

int main(void)
{
    CHECK(operate8), CHECK(operate16), CHECK(operate32), CHECK(operate64);
    CHECK(divide8), CHECK(divide16), CHECK(divide32), CHECK(divide64);
    CHECK(count_bits), CHECK(fixed_point);
#ifdef __clang__
    CHECK(operate45), CHECK(operate100);
#endif
    return 0;
}
