#include "support/support.h"
#include "vliw/machine.h"

static void the_bundled_machine_is_the_papers(void **state)
{
    (void)state;
    const VliwMachine machine = vliw_machine_default();
    assert_int_equal(machine.issue_width, 4);
    assert_int_equal(machine.memory_units, 1);
    assert_int_equal(machine.multiply_units, 2);
    assert_int_equal(machine.load_latency, 3);
    assert_int_equal(machine.data_cache.bytes, 32 << 10);
    assert_int_equal(machine.data_cache.ways, 4);
    assert_int_equal(machine.write_buffer_bytes, 128);
}

static void a_file_changes_only_the_keys_that_it_has(void **state)
{
    (void)state;
    g_autofree char *path = temp_file(NULL, "m.ini",
                                      "\xEF\xBB\xBF[Core]\r\n  Issue-Width = 8 ; wide\r\nname = \"Wide one\"\r\n"
                                      "[memory]\r\ndata_cache: 48 KiB:12:64\r\npending_loads=1000");
    VliwMachine machine;
    g_autoptr(GError) error = NULL;
    vliw_machine_read(path, &machine, &error);
    assert_no_error(error);
    assert_string_equal(machine.name, "Wide one");
    assert_int_equal(machine.issue_width, 8);
    assert_int_equal(machine.data_cache.ways, 12);
    assert_int_equal(machine.pending_loads, 1000);
    assert_int_equal(machine.registers, 64);
}

static void a_mistake_is_named_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "m.ini:1: there are no keys"},
        {"[core]\nissue_width = 0", "m.ini:2: issue_width is '0'; give a whole number from 1"},
        {"[core]\nregisters = 6.4", "m.ini:2: registers is '6.4'"},
        {"[core]\n\nwidth = 4", "m.ini:3: [core] has no key 'width'; use name, issue_width"},
        {"[core]\nmiss_cycles = 4", "m.ini:2: miss_cycles is in the wrong section; put it under [memory]"},
        {"[suite]\nstudy = matrix", "m.ini:2: 'study' is no key of a machine"},
        {"[memory]\ndata_cache = 32K:5:32", "m.ini:2: data_cache is '32K:5:32'"},
        {"[memory]\ndata_cache = pentium3", "m.ini:2: data_cache is 'pentium3'"},
        {"[memory]\ndata_cache = 32K:4:256", "m.ini:2: a write buffer of 128 bytes"},
        {"[memory]\nmiss_cycles = 1\nmiss-cycles = 2", "m.ini:3: miss_cycles is already on line 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = temp_file(NULL, "m.ini", cases[i][0]);
        VliwMachine machine;
        g_autoptr(GError) error = NULL;
        assert_false(vliw_machine_read(path, &machine, &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bundled_machine_is_the_papers),
        cmocka_unit_test(a_file_changes_only_the_keys_that_it_has),
        cmocka_unit_test(a_mistake_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
