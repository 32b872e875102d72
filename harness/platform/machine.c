#include "platform/machine.h"

#include "platform/sysfs.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CPU_FOLDER "/sys/devices/system/cpu"

static char *read_turbo(void)
{
    g_autofree char *no_turbo = sysfs_read(CPU_FOLDER, "intel_pstate/no_turbo");
    if (*no_turbo)
        return g_strdup(*no_turbo == '0' ? "on" : "off");
    g_autofree char *boost = sysfs_read(CPU_FOLDER, "cpufreq/boost");
    if (*boost)
        return g_strdup(*boost == '0' ? "off" : "on");
    return g_strdup("");
}

/* The file reads "always [madvise] never". */
static char *read_huge_pages(void)
{
    g_autofree char *choices = sysfs_read("/sys/kernel/mm/transparent_hugepage", "enabled");
    const char *bracket = strchr(choices, '[');
    return bracket ? g_strndup(bracket + 1, strcspn(bracket + 1, "]")) : g_strdup("");
}

Machine *machine_describe(int cpu, GError **error)
{
    g_autoptr(Topology) topology = topology_load(error);
    Core core;
    if (!topology || !topology_choose(topology, cpu, &core, error))
        return NULL;
    struct utsname system = {0};
    uname(&system);
    g_autofree char *governor = g_strdup_printf("cpu%d/cpufreq/scaling_governor", core.cpu);
    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){
        .core = core,
        .cpu_model = topology_cpu_model(topology),
        .architecture = g_strdup(system.machine),
        .kernel = g_strdup_printf("%s %s", system.sysname, system.release),
        .caches = caches_format(&core.caches),
        .cpus = topology_cpu_list(topology),
        .cores = topology_core_count(topology),
        .governor = sysfs_read(CPU_FOLDER, governor),
        .turbo = read_turbo(),
        .smt = g_strdup(core.threads > 1 ? "on" : "off"),
        .huge_pages = read_huge_pages(),
        .page_bytes = (size_t)sysconf(_SC_PAGESIZE),
    };
    if (getloadavg(&machine->load, 1) != 1)
        machine->load = NAN;
    return machine;
}

void machine_free(Machine *machine)
{
    if (!machine)
        return;
    g_free(machine->cpu_model);
    g_free(machine->architecture);
    g_free(machine->kernel);
    g_free(machine->caches);
    g_free(machine->cpus);
    g_free(machine->governor);
    g_free(machine->turbo);
    g_free(machine->smt);
    g_free(machine->huge_pages);
    g_free(machine);
}

static char *replace_all(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

char *machine_slug(const Machine *machine, const char *compiler)
{
    g_autofree char *model = replace_all("\\((R|TM)\\)|\\b(CPU|Processor|\\d+-Cores?)\\b|(@| with | w/).*",
                                         *machine->cpu_model ? machine->cpu_model : machine->architecture, " ");
    g_autofree char *sizes = replace_all(":\\d+:\\d+", machine->caches, "");
    g_autofree char *whole = g_strjoin(" ", model, sizes, compiler, NULL);
    g_autofree char *words = replace_all("[^A-Za-z0-9.]+", whole, " ");
    return g_ascii_strdown(g_strdelimit(g_strstrip(words), " ", '-'), -1);
}
