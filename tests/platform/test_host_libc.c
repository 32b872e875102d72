#include "support/support.h"

#include "platform/host_libc.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

static void outside_a_bundle_the_hosts_library_is_ours(G_GNUC_UNUSED void **state)
{
    g_autofree char *version = host_libc_version(), *ours = g_strconcat("glibc ", gnu_get_libc_version(), NULL);
    assert_string_equal(version, ours);

    Dl_info libc;
    assert_true(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc));
    g_autofree char *folder = host_libc_folder(), *loaded_from = g_path_get_dirname(libc.dli_fname);
    assert_string_equal(folder, loaded_from);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(outside_a_bundle_the_hosts_library_is_ours)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
