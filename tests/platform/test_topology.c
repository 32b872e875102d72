#include "base/process.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "support/support.h"

#include <hwloc.h>
#include <sched.h>

static Topology *load_from(const char *variable, const char *value)
{
    g_setenv(variable, value, true);
    Topology *topology = topology_load(NULL);
    g_unsetenv(variable);
    assert_non_null(topology);
    return topology;
}

static Core choose(const Topology *topology, int wanted)
{
    Core core;
    assert_true(topology_choose(topology, wanted, &core, NULL));
    return core;
}

/* Four cores: 0 and 1 are fast and have a fully associative L1 and a 12-way L2; 2 and 3 are frugal. */
static Topology *load_hybrid(const char *allowed)
{
    hwloc_topology_t machine;
    hwloc_topology_init(&machine);
    hwloc_topology_set_synthetic(machine, "pack:1 l2:4(size=1572864) l1d:1(size=32768) core:1 pu:1");
    hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_load(machine);
    for (unsigned i = 0; i < 2; i++) {
        hwloc_get_obj_by_type(machine, HWLOC_OBJ_L1CACHE, i)->attr->cache.associativity = -1;
        hwloc_get_obj_by_type(machine, HWLOC_OBJ_L2CACHE, i)->attr->cache.associativity = 12;
    }
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(cpus, "0-1");
    hwloc_cpukinds_register(machine, cpus, 1, 0, NULL, 0);
    hwloc_bitmap_list_sscanf(cpus, "2-3");
    hwloc_cpukinds_register(machine, cpus, 0, 0, NULL, 0);
    hwloc_bitmap_list_sscanf(cpus, allowed);
    hwloc_topology_allow(machine, cpus, NULL, HWLOC_ALLOW_FLAG_CUSTOM);
    g_autofree char *path = temp_file(NULL, "machine.xml", "");
    assert_int_equal(hwloc_topology_export_xml(machine, path, 0), 0);
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(machine);
    return load_from("HWLOC_XMLFILE", path);
}

static void a_hybrid_cpu_gives_a_fast_core_and_that_cores_caches(G_GNUC_UNUSED void **state)
{
    g_autoptr(Topology) topology = load_hybrid("0-3");
    Core fast = choose(topology, -1), frugal = choose(topology, 3);
    assert_int_equal(fast.cpu, 1);
    assert_false(fast.can_pin);
    g_autofree char *fast_caches = caches_format(&fast.caches), *frugal_caches = caches_format(&frugal.caches);
    assert_string_equal(fast_caches, "32K:512:64,1536K:12:64");
    assert_string_equal(frugal_caches, "32K:0:64,1536K:0:64");
}

static void a_cpuset_without_cpu_zero_is_honoured(G_GNUC_UNUSED void **state)
{
    g_autoptr(Topology) topology = load_hybrid("2-3");
    assert_int_equal(choose(topology, -1).cpu, 3);
    g_autoptr(GError) error = NULL;
    assert_false(topology_choose(topology, 0, &(Core){0}, &error));
    assert_error(error, ERROR_INPUT, "give --cpu one of 2-3");
}

static void missing_caches_are_not_guessed(G_GNUC_UNUSED void **state)
{
    g_autoptr(Topology) topology = load_from("HWLOC_SYNTHETIC", "pack:2 l3:1 core:3 pu:2");
    assert_int_equal(topology_core_count(topology), 6);
    assert_int_equal(topology_cpu_count(topology), 12);
    assert_int_equal(choose(topology, -1).threads, 2);
    assert_int_equal(choose(topology, -1).caches.levels, 0);
}

static void a_pinned_child_runs_on_that_cpu_alone(G_GNUC_UNUSED void **state)
{
    Core core;
    assert_true(topology_host_core(-1, &core, NULL));
    const ProcessRequest request = {
        .argv = (const char *const[]){"cat", "/proc/self/status", NULL}, .setup = topology_pin, .setup_data = &core};
    g_autofree char *status = process_output(&request, NULL);
    g_autofree char *expected = g_strdup_printf("Cpus_allowed_list:\t%d\n", core.cpu);
    assert_contains(status, expected);
}

static void taskset_is_honoured(G_GNUC_UNUSED void **state)
{
    cpu_set_t before;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    Core first = {.can_pin = true};
    while (!CPU_ISSET((size_t)first.cpu, &before))
        first.cpu++;
    assert_true(topology_pin(&first));
    g_autoptr(Topology) topology = topology_load(NULL);
    sched_setaffinity(0, sizeof before, &before);
    assert_int_equal(topology_cpu_count(topology), 1);
    assert_int_equal(choose(topology, -1).cpu, first.cpu);
}

static void cache_geometry_is_parsed_or_refused(G_GNUC_UNUSED void **state)
{
    Caches caches;
    assert_true(caches_parse("48k:12:64, 30M:20:64,8G:16:128", &caches, NULL));
    g_autofree char *text = caches_format(&caches);
    assert_string_equal(text, "48K:12:64,30M:20:64,8G:16:128");
    static const char *const broken[] = {"", "::", "48K", "K:1:64", "0:1:64", "48K:7:64", "48K:12:48", "48K:12:64,"};
    for (size_t i = 0; i < G_N_ELEMENTS(broken); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(caches_parse(broken[i], &caches, &error));
        assert_error(error, ERROR_INPUT, "--cache");
    }
}

static void the_tightest_cgroup_bounds_memory(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *path, *text;
        size_t available;
    } steps[] = {{"proc/meminfo", "MemTotal: 900 kB\nMemAvailable:   100 kB\n", 102400},
                 {"proc/self/cgroup", "4:memory:/docker/x\n0::/job/step\n", 102400},
                 {"sys/fs/cgroup/job/step/memory.max", "max\n", 102400},
                 {"sys/fs/cgroup/job/memory.max", "9000\n", 9000},
                 {"sys/fs/cgroup/job/memory.current", "5000\n", 4000},
                 {"sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file 700\nactive_file 300\n", 5000},
                 {"sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n", 2000}};
    g_autofree char *root = temp_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_free(temp_file(root, steps[i].path, steps[i].text));
        assert_int_equal(memory_available_under(root), steps[i].available);
    }
}

static void a_slug_names_the_cpu_caches_and_compiler(G_GNUC_UNUSED void **state)
{
    char model[] = "Intel(R) Core(TM) i7-8700 CPU @ 3.20GHz", caches[] = "32K:8:64,12M:16:64";
    g_autofree char *slug = machine_slug(&(Machine){.cpu_model = model, .caches = caches}, "gcc 12.2.0");
    assert_string_equal(slug, "intel-core-i7-8700-32k-12m-gcc-12.2.0");
}

static void cores_come_nearest_first_and_once_each(G_GNUC_UNUSED void **state)
{
    g_autoptr(Topology) topology = load_from("HWLOC_SYNTHETIC", "pack:2 l3:2 core:2 pu:2");
    const Core first = choose(topology, 13);
    g_autoptr(GArray) cores = topology_nearest(topology, &first);
    static const int expected[] = {13, 14, 8, 10, 0, 2, 4, 6};
    assert_int_equal(cores->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < cores->len; i++)
        assert_int_equal(g_array_index(cores, Core, i).cpu, expected[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cores_come_nearest_first_and_once_each),
        cmocka_unit_test(a_hybrid_cpu_gives_a_fast_core_and_that_cores_caches),
        cmocka_unit_test(a_cpuset_without_cpu_zero_is_honoured),
        cmocka_unit_test(missing_caches_are_not_guessed),
        cmocka_unit_test(a_pinned_child_runs_on_that_cpu_alone),
        cmocka_unit_test(taskset_is_honoured),
        cmocka_unit_test(cache_geometry_is_parsed_or_refused),
        cmocka_unit_test(the_tightest_cgroup_bounds_memory),
        cmocka_unit_test(a_slug_names_the_cpu_caches_and_compiler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
