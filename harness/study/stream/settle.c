#include "study/stream/settle.h"

#include "base/units.h"
#include "platform/memory.h"
#include "study/stream/growth.h"
#include "study/stream/stores.h"
#include "study/stream/study.h"
#include "study/stream/versions.h"

#include <math.h>

/* Streaming has most to lose just after it starts. */
static const double PAST_THE_SWITCH = 1.05;

/* Leaves room for the workload's own trials, which stay open, and for whatever else runs. */
static const double MEMORY_SHARE = 0.9;

typedef struct {
    Agenda *agenda;
    const StudyRun *run;
    const Workload *workload;
    Caches caches;
    unsigned cores;
} Settling;

static double key_of(const Settling *self, const char *name)
{
    return key_number(g_hash_table_lookup(self->run->suite->keys, name));
}

static bool wants(const Settling *self, Experiment experiment)
{
    return words_contain(g_hash_table_lookup(self->workload->flags, "experiments"), experiment_name(experiment));
}

static char *lack_of_memory(const Settling *self, const Kernel *kernel, unsigned cores)
{
    const double needed = trials_memory_bytes(kernel, cores) + trials_memory_bytes(self->workload->kernel, 1);
    if (needed <= MEMORY_SHARE * (double)memory_available_bytes())
        return NULL;
    g_autofree char *amount = units_bytes(needed);
    return g_strdup_printf("it takes %s of memory, which was not available", amount);
}

/* Takes the label. */
static Item *add(const Settling *self, Experiment experiment, char *label, const Kernel *kernel, unsigned cores)
{
    g_autofree char *versions = versions_of(self->workload, experiment);
    const Item draft = {
        self->workload->name, experiment, label, kernel->settings, fmax((double)kernel->bytes, 1), cores,
        .versions = versions};
    Item *item = agenda_add(self->agenda, &draft);
    item->obstacle = experiment == EXPERIMENT_VERSIONS ? NULL : lack_of_memory(self, kernel, cores);
    g_free(label);
    return item;
}

static Item *add_obstacle(const Settling *self, Experiment experiment, const char *label, const char *obstacle)
{
    Item *item = add(self, experiment, g_strdup(label), self->workload->kernel, 1);
    g_free(item->obstacle);
    item->obstacle = study_portable_text(self->workload, obstacle);
    return item;
}

static void add_size(const Settling *self, const Growth *growth, double bytes)
{
    g_autoptr(GError) why = NULL;
    g_autoptr(Kernel) kernel = growth_kernel(growth, bytes, &why);
    g_autofree char *label = g_strdup_printf("%.0f", kernel ? (double)kernel->bytes : bytes);
    if (agenda_find(self->agenda, self->workload->name, EXPERIMENT_SWEEP, label))
        return;
    if (!kernel) {
        Item *item = add_obstacle(self, EXPERIMENT_SWEEP, label, why->message);
        item->bytes = round(bytes);
        *item->settings = '\0';
        return;
    }
    add(self, EXPERIMENT_SWEEP, g_steal_pointer(&label), kernel, 1);
    if (kernel->bytes != self->workload->kernel->bytes)
        stores_add(self->agenda->stores, self->workload, kernel, &self->caches);
}

static void add_sweep(const Settling *self)
{
    g_autoptr(Growth) growth = growth_new(self->workload);
    if (!growth) {
        add_obstacle(self, EXPERIMENT_SWEEP, "all", "no setting changes the size of its arrays");
        return;
    }
    const double least = (double)self->caches.data[0].bytes / 2;
    const double most = fmax(key_of(self, "reach") * caches_total_bytes(&self->caches), least);
    const unsigned sizes = (unsigned)key_of(self, "sizes");
    for (unsigned i = 0; i < sizes; i++)
        add_size(self, growth, least * pow(most / least, i / (sizes - 1.0)));
    const double past = PAST_THE_SWITCH * stores_switch_bytes(self->agenda->stores, self->workload->name, STREAM_AUTO);
    if (past < most)
        add_size(self, growth, past);
}

/* A working set for each level but the first, which loads alone flush. */
static void add_pollution(const Settling *self)
{
    for (unsigned level = self->caches.levels > 1; level < self->caches.levels; level++) {
        Item *item = add(self, EXPERIMENT_POLLUTION, g_strdup_printf("L%u", level + 1), self->workload->kernel, 1);
        item->working_set_bytes = ceil(key_of(self, "working_set") * (double)self->caches.data[level].bytes);
    }
}

/* Powers of two, and all. One core is the comparison of all versions. */
static void add_cores(const Settling *self)
{
    for (unsigned cores = 1; cores < self->cores;) {
        cores = MIN(2 * cores, self->cores);
        add(self, EXPERIMENT_CORES, g_strdup_printf("%u", cores), self->workload->kernel, cores);
    }
    if (self->cores == 1)
        add_obstacle(self, EXPERIMENT_CORES, "all", "there is only one core");
}

bool agenda_settle(Agenda *agenda, const StudyRun *run, const Workload *workload, GError **error)
{
    g_autoptr(Topology) topology = topology_load(error);
    Core core;
    if (!topology || !topology_choose(topology, run->settings.cpu, &core, error))
        return false;
    if (run->suite->caches)
        core.caches = *run->suite->caches;
    if (core.caches.levels == 0)
        return fail_input(error, "this machine does not tell the sizes of its caches; give them with --cache");
    const Settling self = {agenda, run, workload, core.caches, topology_core_count(topology)};
    g_autoptr(Table) stale = agenda->stores;
    agenda->stores = stores_without(stale, workload->name);
    add(&self, EXPERIMENT_VERSIONS, g_strdup(""), workload->kernel, 1);
    stores_add(agenda->stores, workload, workload->kernel, &self.caches);
    if (wants(&self, EXPERIMENT_SWEEP))
        add_sweep(&self);
    if (wants(&self, EXPERIMENT_POLLUTION))
        add_pollution(&self);
    if (wants(&self, EXPERIMENT_CORES))
        add_cores(&self);
    agenda_update(agenda);
    return agenda_write(agenda, error);
}
