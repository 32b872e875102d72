#include "platform/topology.h"

#include <errno.h>
#include <hwloc.h>
#include <sched.h>
#include <string.h>

/* The most that Linux supports. */
enum { MAX_CPUS = 8192 };

struct Topology {
    hwloc_topology_t machine;
    hwloc_bitmap_t cpus; /* that we may use */
};

Topology *topology_load(GError **error)
{
    g_autoptr(Topology) topology = g_new0(Topology, 1);
    if (hwloc_topology_init(&topology->machine) != 0 ||
        hwloc_topology_set_icache_types_filter(topology->machine, HWLOC_TYPE_FILTER_KEEP_ALL) != 0 ||
        hwloc_topology_load(topology->machine) != 0) {
        fail_step(error, "cannot read the machine's topology: %s; check HWLOC_XMLFILE and HWLOC_SYNTHETIC",
                  g_strerror(errno));
        return NULL;
    }
    /* hwloc leaves out what the cgroup forbids, but not what taskset does. */
    topology->cpus = hwloc_bitmap_dup(hwloc_topology_get_allowed_cpuset(topology->machine));
    hwloc_bitmap_t bound = hwloc_bitmap_alloc();
    if (hwloc_topology_is_thissystem(topology->machine) &&
        hwloc_get_cpubind(topology->machine, bound, HWLOC_CPUBIND_THREAD) == 0)
        hwloc_bitmap_and(topology->cpus, topology->cpus, bound);
    hwloc_bitmap_free(bound);
    return g_steal_pointer(&topology);
}

void topology_free(Topology *topology)
{
    if (!topology)
        return;
    hwloc_bitmap_free(topology->cpus);
    if (topology->machine)
        hwloc_topology_destroy(topology->machine);
    g_free(topology);
}

unsigned topology_cpu_count(const Topology *topology)
{
    return (unsigned)hwloc_bitmap_weight(topology->cpus);
}

unsigned topology_core_count(const Topology *topology)
{
    unsigned count = 0;
    hwloc_obj_t core = NULL;
    while ((core = hwloc_get_next_obj_covering_cpuset_by_type(topology->machine, topology->cpus, HWLOC_OBJ_CORE, core)))
        count++;
    return count ? count : topology_cpu_count(topology);
}

char *topology_cpu_list(const Topology *topology)
{
    size_t bytes = (size_t)hwloc_bitmap_list_snprintf(NULL, 0, topology->cpus) + 1;
    char *list = g_malloc(bytes);
    hwloc_bitmap_list_snprintf(list, bytes, topology->cpus);
    return list;
}

char *topology_cpu_model(const Topology *topology)
{
    hwloc_obj_t object = hwloc_get_pu_obj_by_os_index(topology->machine, (unsigned)hwloc_bitmap_last(topology->cpus));
    for (; object; object = object->parent) {
        const char *model = hwloc_obj_get_info_by_name(object, "CPUModel");
        if (model)
            return g_strstrip(g_strdup(model));
        /* AArch64 has no name, only these numbers. */
        const char *implementer = hwloc_obj_get_info_by_name(object, "CPUImplementer");
        const char *part = hwloc_obj_get_info_by_name(object, "CPUPart");
        if (implementer && part)
            return g_strdup_printf("Arm %s %s", implementer, part);
    }
    return g_strdup("");
}

/* hwloc lists kinds from the most frugal to the fastest. */
static int last_fastest_cpu(const Topology *topology)
{
    int cpu = -1;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    for (int kind = hwloc_cpukinds_get_nr(topology->machine, 0) - 1; kind >= 0 && cpu < 0; kind--) {
        hwloc_cpukinds_get_info(topology->machine, (unsigned)kind, cpus, NULL, NULL, NULL, 0);
        hwloc_bitmap_and(cpus, cpus, topology->cpus);
        cpu = hwloc_bitmap_last(cpus);
    }
    hwloc_bitmap_free(cpus);
    return cpu >= 0 ? cpu : hwloc_bitmap_last(topology->cpus);
}

static CacheLevel cache_level(const struct hwloc_cache_attr_s *cache)
{
    CacheLevel level = {.bytes = cache->size, .line_bytes = cache->linesize};
    if (cache->associativity > 0)
        level.ways = (unsigned)cache->associativity;
    else if (cache->associativity < 0 && cache->linesize > 0)
        level.ways = (unsigned)(cache->size / cache->linesize);
    return level;
}

bool topology_choose(const Topology *topology, int wanted, Core *core, GError **error)
{
    int cpu = wanted >= 0 ? wanted : last_fastest_cpu(topology);
    hwloc_obj_t object = hwloc_get_pu_obj_by_os_index(topology->machine, (unsigned)cpu);
    if (!object || !hwloc_bitmap_isset(topology->cpus, (unsigned)cpu)) {
        g_autofree char *list = topology_cpu_list(topology);
        return fail_input(error, "CPU %d is not one that this process may use; give --cpu one of %s", cpu, list);
    }
    *core = (Core){.cpu = cpu, .threads = 1, .can_pin = hwloc_topology_is_thissystem(topology->machine)};
    Caches *caches = &core->caches;
    for (; object; object = object->parent) {
        if (object->type == HWLOC_OBJ_CORE)
            core->threads = (unsigned)hwloc_bitmap_weight(object->complete_cpuset);
        else if (object->type == HWLOC_OBJ_L1ICACHE)
            caches->instruction = cache_level(&object->attr->cache);
        /* Past a level that is missing or has no size, the others would be taken for the wrong ones. */
        else if (hwloc_obj_type_is_dcache(object->type) && object->attr->cache.depth == caches->levels + 1 &&
                 object->attr->cache.size > 0)
            caches->data[caches->levels++] = cache_level(&object->attr->cache);
    }
    return true;
}

GArray *topology_nearest(const Topology *topology, const Core *first)
{
    GArray *cores = g_array_new(false, false, sizeof(Core));
    hwloc_bitmap_t left = hwloc_bitmap_dup(topology->cpus);
    hwloc_obj_t around = hwloc_get_pu_obj_by_os_index(topology->machine, (unsigned)first->cpu);
    for (; around; around = around->parent)
        for (int cpu = hwloc_bitmap_first(around->cpuset); cpu >= 0; cpu = hwloc_bitmap_next(around->cpuset, cpu)) {
            Core core;
            if (!hwloc_bitmap_isset(left, (unsigned)cpu) || !topology_choose(topology, cpu, &core, NULL))
                continue;
            g_array_append_val(cores, core);
            hwloc_obj_t thread = hwloc_get_pu_obj_by_os_index(topology->machine, (unsigned)cpu);
            hwloc_obj_t whole = hwloc_get_ancestor_obj_by_type(topology->machine, HWLOC_OBJ_CORE, thread);
            hwloc_bitmap_andnot(left, left, (whole ? whole : thread)->cpuset);
        }
    hwloc_bitmap_free(left);
    return cores;
}

bool topology_host_core(int wanted, Core *core, GError **error)
{
    g_autoptr(Topology) topology = topology_load(error);
    return topology && topology_choose(topology, wanted, core, error);
}

/* This is the call that hwloc_set_cpubind makes, without the allocation that is unsafe between fork and exec. */
static bool pin_among(const Core *cores, size_t count)
{
    cpu_set_t cpus[MAX_CPUS / CPU_SETSIZE] = {0};
    for (size_t i = 0; i < count; i++)
        CPU_SET_S((size_t)cores[i].cpu, sizeof cpus, cpus);
    return !cores->can_pin || sched_setaffinity(0, sizeof cpus, cpus) == 0;
}

bool topology_pin(const void *core)
{
    return pin_among(core, 1);
}

bool topology_pin_among(const void *cores)
{
    const GArray *list = cores;
    return pin_among(&g_array_index(list, Core, 0), list->len);
}
