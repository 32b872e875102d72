#include "base/stamps.h"
#include "support/support.h"

static void every_way_of_saving_is_noticed_once(G_GNUC_UNUSED void **state)
{
    static const char *const saves[] = {
        "echo more >>real.c",
        "cp -p real.c new; mv new real.c", /* the same size and time */
        "mv real.c real.c~",
        "echo back >real.c",
        "echo other >other.c; ln -sf other.c in.c",
    };
    g_autofree char *folder = temp_folder(), *path = g_build_filename(folder, "in.c", NULL);
    g_auto(CommandRun) start = run_shell(folder, "echo text >real.c; ln -s real.c in.c");
    g_autoptr(Stamps) stamps = stamps_new();
    stamps_add(stamps, path);
    for (size_t i = 0; i < G_N_ELEMENTS(saves); i++) {
        g_auto(CommandRun) read = run_shell(folder, "cat in.c; echo >>neighbour.c");
        assert_null(stamps_changed(stamps));
        g_auto(CommandRun) save = run_shell(folder, saves[i]);
        stamps_add(stamps, path); /* must not hide the save */
        assert_string_equal(stamps_changed(stamps), path);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_way_of_saving_is_noticed_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
