/* Each rule with a planted fault, and beside it the nearest schedule that is sound. */
#include "support/bundles.h"
#include "support/support.h"
#include "vliw/check.h"

/* Takes the image. A NULL fault is none. */
static void assert_finds(const char *fault, Image *taken)
{
    g_autoptr(Image) image = taken;
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(GError) error = NULL;
    assert_int_equal(vliw_check(image, &machine, &error), fault == NULL);
    if (fault)
        assert_error(error, ERROR_FAILED, fault);
}

static void a_bundle_keeps_to_the_machines_resources(void **state)
{
    (void)state;
    assert_finds(NULL,
                 IMAGE({.opcode = OP_MUL, 9}, {.opcode = OP_MUL, 63}, LOAD(10, 0), {.opcode = OP_JUMP, .constant = 1}));
    assert_finds("the schedule of f is unsound: in bundle 1, 'add r13 = r0, 1' finds no slot",
                 IMAGE(SET(9, 1), SET(10, 1), SET(11, 1), SET(12, 1), SET(13, 1)));
    assert_finds("finds no unit", IMAGE({.opcode = OP_MUL, 9}, {.opcode = OP_MUL, 10}, {.opcode = OP_MULH, 11}));
    assert_finds("finds no unit", IMAGE(LOAD(9, 0), STORE(8, 0)));
    assert_finds("finds no unit", IMAGE({.opcode = OP_BRANCH, .constant = 1}, {.opcode = OP_JUMP, .constant = 1}));
    assert_finds("a register that the machine lacks", IMAGE(USE(64)));
    assert_finds("already writes", IMAGE(SET(9, 1), SET(9, 2)));
    assert_finds("is not alone", IMAGE(SET(9, 1), {.opcode = OP_SYSTEM}));
    assert_finds("leads to no region's start", IMAGE(SET(9, 1), NEXT, {.opcode = OP_JUMP, .constant = 2}));
}

#define LATE .order = 99

static void registers_are_read_and_written_in_order(void **state)
{
    (void)state;
    assert_finds(NULL, IMAGE(USE(9), SET(9, 1), NEXT, USE(9)));
    assert_finds("reads a register before it is written", IMAGE(SET(9, 1), USE(9)));
    assert_finds("overwrites a register before it is read", IMAGE({.opcode = OP_ADD, 9, LATE}, NEXT, USE(9)));
    assert_finds("has its result overwritten", IMAGE({.opcode = OP_ADD, 9, LATE}, NEXT, SET(9, 1)));
}

static void accesses_to_the_same_bytes_stay_in_order(void **state)
{
    (void)state;
#define PAST_A_STORE(offset)                                                                                           \
    IMAGE({.opcode = OP_ADD, 8, 7, .constant = 8}, NEXT, {.opcode = OP_LDH, 9, 7, .constant = (offset), LATE}, NEXT,   \
          {.opcode = OP_STW, .a = 8})
    assert_finds(NULL, PAST_A_STORE(6));
    assert_finds("has overtaken an access to the same bytes", PAST_A_STORE(7));
    assert_finds("has overtaken an access to the same bytes", PAST_A_STORE(11));
    assert_finds(NULL, PAST_A_STORE(12));
}

static void only_harmless_operations_cross_a_branch(void **state)
{
    (void)state;
#define TARGET NEXT_REGION, USE(8), NEXT_REGION, USE(9)
#define HOISTED(...) IMAGE({__VA_ARGS__, LATE}, {.opcode = OP_BRANCH, .a = 7, .constant = 2}, TARGET)
    assert_finds(NULL, HOISTED(.opcode = OP_LDW, 10, .is_dismissible = true));
    assert_finds("runs whatever the outcome", HOISTED(.opcode = OP_LDW, 10));
    assert_finds("runs whatever the outcome", HOISTED(.opcode = OP_STW));
    assert_finds("runs whatever the outcome", HOISTED(.opcode = OP_ADD, 9));
#define SUNK(...) IMAGE({.opcode = OP_BRANCH, .a = 7, .constant = 3, LATE}, NEXT, {__VA_ARGS__}, TARGET)
    assert_finds(NULL, SUNK(.opcode = OP_ADD, 10));
    assert_finds("may leave before", SUNK(.opcode = OP_ADD, 9));
    assert_finds("may leave before", SUNK(.opcode = OP_STB));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bundle_keeps_to_the_machines_resources),
        cmocka_unit_test(registers_are_read_and_written_in_order),
        cmocka_unit_test(accesses_to_the_same_bytes_stay_in_order),
        cmocka_unit_test(only_harmless_operations_cross_a_branch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
