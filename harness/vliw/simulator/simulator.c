#include "base/process.h"
#include "base/units.h"
#include "runtime/vliw/include/vliw_system.h"
#include "vliw/simulator/processor.h"

#include <errno.h>
#include <sys/mman.h>

/* An access is checked by its first byte, and reads a whole word. */
enum { MAPPED_BYTES = MEMORY_BYTES + 4096, POLL_CYCLES = 1 << 16 };

void processor_start_counting(Processor *cpu, uint32_t bundle)
{
    const Image *image = cpu->image;
    memset(cpu->entries, 0, (image->bundle_count + 1) * sizeof *cpu->entries);
    memset(cpu->exits, 0, (image->bundle_count + 1) * sizeof *cpu->exits);
    memset(cpu->stalls, 0, image->function_count * sizeof *cpu->stalls);
    memset(cpu->static_distances, 0, sizeof cpu->static_distances);
    memset(cpu->dynamic_distances, 0, sizeof cpu->dynamic_distances);
    for (uint32_t s = 0; s < image->site_count; s++)
        cpu->sites[s] = (SiteState){.is_frame = image->sites[s].is_frame};
    cpu->uncounted.is_frame = true;
    for (Flight *flight = cpu->flights; flight < cpu->flights + VLIW_MOST_REGISTERS; flight++)
        flight->site = &cpu->uncounted;
    cpu->closed = cpu->opened;
    cpu->entries[bundle + 1] = 1;
    /* Memory first finishes what it was asked for, so that every queue starts alike. */
    const uint64_t now = processor_clock(cpu, bundle + 1);
    const uint64_t idle = MAX(cpu->caches.last_fill + cpu->machine.load_latency, cpu->caches.writes_end);
    cpu->first_cycle = MAX(now, idle);
    cpu->stalled += cpu->first_cycle - now;
    cpu->simulation->first_store = cpu->stores;
    cpu->is_counting = true;
    cpu->observer = cpu->request->observer;
    if (cpu->observer)
        cpu->observer->forget(cpu->observer);
}

static void add_profile(FunctionProfile *sum, const FunctionProfile *more)
{
    sum->parts.calc += more->parts.calc;
    sum->parts.dcache += more->parts.dcache;
    sum->parts.icache += more->parts.icache;
    sum->parts.interlock += more->parts.interlock;
    sum->parts.branch += more->parts.branch;
    sum->operations += more->operations;
    sum->spills += more->spills;
}

void processor_stop_counting(Processor *cpu, uint32_t bundle)
{
    if (!cpu->is_counting)
        return;
    cpu->is_counting = false;
    cpu->observer = NULL;
    const Image *image = cpu->image;
    Simulation *simulation = cpu->simulation;
    simulation->has_filled_queue = cpu->caches.has_filled_queue;
    simulation->last_store = cpu->stores;
    simulation->cycles = processor_clock(cpu, bundle + 1) - cpu->first_cycle;
    for (uint32_t f = 0; f < image->function_count; f++)
        simulation->functions[f] = (FunctionProfile){.parts = cpu->stalls[f]};
    uint64_t falling = 0;
    for (uint32_t b = 0; b < image->bundle_count; b++) {
        const uint64_t executions = simulation->executions[b] = falling + cpu->entries[b];
        falling = executions - cpu->exits[b] - (b == bundle);
        FunctionProfile *profile = &simulation->functions[cpu->steps.bundles[b].function];
        profile->parts.calc += executions;
        profile->parts.branch += cpu->exits[b] * cpu->machine.taken_branch_cycles;
        profile->operations += executions * image->bundles[b].count;
        for (unsigned i = 0; i < image->bundles[b].count; i++)
            profile->spills += image->operations[image->bundles[b].first + i].is_spill ? executions : 0;
    }
    simulation->total = (FunctionProfile){0};
    for (uint32_t f = 0; f < image->function_count; f++)
        add_profile(&simulation->total, &simulation->functions[f]);
    for (uint32_t s = 0; s < image->site_count; s++)
        simulation->sites[s] = cpu->sites[s].profile;
    memcpy(simulation->static_distances, cpu->static_distances, sizeof cpu->static_distances);
    memcpy(simulation->dynamic_distances, cpu->dynamic_distances, sizeof cpu->dynamic_distances);
}

bool processor_poll(Processor *cpu, uint32_t bundle)
{
    const SimulationRequest *request = cpu->request;
    cpu->next_poll = cpu->origin + bundle + POLL_CYCLES;
    if (request->timeout_seconds <= 0 || clock_seconds() < cpu->deadline)
        return true;
    g_autofree char *time = units_seconds(request->timeout_seconds);
    return processor_fail(cpu, bundle,
                          "the program is still running after %s and %.3g cycles; look for an endless loop, give it a "
                          "smaller input, or raise --timeout",
                          time, (double)processor_clock(cpu, bundle));
}

static void string_free(void *string)
{
    if (string)
        g_string_free(string, true);
}

static Simulation *simulation_new(const Image *image)
{
    Simulation *simulation = g_new0(Simulation, 1);
    simulation->functions = g_new0(FunctionProfile, image->function_count);
    simulation->sites = g_new0(SiteProfile, image->site_count);
    simulation->executions = g_new0(uint64_t, image->bundle_count);
    simulation->out = g_string_new(NULL);
    simulation->err = g_string_new(NULL);
    simulation->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, string_free);
    return simulation;
}

void simulation_free(Simulation *simulation)
{
    if (!simulation)
        return;
    g_free(simulation->functions);
    g_free(simulation->sites);
    g_free(simulation->executions);
    string_free(simulation->out);
    string_free(simulation->err);
    g_hash_table_unref(simulation->files);
    g_free(simulation);
}

static void processor_free(Processor *cpu)
{
    munmap(cpu->memory, MAPPED_BYTES);
    model_caches_clear(&cpu->caches);
    steps_clear(&cpu->steps);
    g_free(cpu->entries);
    g_free(cpu->exits);
    g_free(cpu->stalls);
    g_free(cpu->sites);
    g_hash_table_unref(cpu->read_files);
    g_ptr_array_unref(cpu->removed);
    simulation_free(cpu->simulation);
    g_free(cpu);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Processor, processor_free)

static Processor *processor_new(const Image *image, const VliwMachine *machine, uint8_t *memory)
{
    Processor *cpu = g_new0(Processor, 1);
    cpu->image = image;
    cpu->machine = *machine;
    cpu->memory = memory;
    if (image->data_bytes > 0)
        memcpy(memory + DATA_ADDRESS, image->data, image->data_bytes);
    cpu->heap_end = (MAX(image->data_end, DATA_ADDRESS) + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT * HEAP_ALIGNMENT;
    cpu->code_line = UINT32_MAX;
    cpu->registers[REGISTER_STACK] = MEMORY_BYTES;
    cpu->caches = model_caches_new(machine);
    cpu->steps = steps_decode(image, machine);
    cpu->entries = g_new(uint64_t, image->bundle_count + 1);
    cpu->exits = g_new(uint64_t, image->bundle_count + 1);
    cpu->stalls = g_new(CycleParts, image->function_count);
    cpu->sites = g_new(SiteState, image->site_count);
    cpu->read_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, string_free);
    cpu->removed = g_ptr_array_new_with_free_func(string_free);
    cpu->simulation = simulation_new(image);
    return cpu;
}

Simulation *vliw_simulate(const Image *image, const VliwMachine *machine, const SimulationRequest *request,
                          GError **error)
{
    if (image->data_end > HEAP_LIMIT) {
        fail_input(error, "the program's variables take over the model's %d MiB; make them smaller", HEAP_LIMIT >> 20);
        return NULL;
    }
    void *memory = mmap(NULL, MAPPED_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        fail_step(error, "cannot reserve 1 GiB of addresses for the model: %s; raise ulimit -v", g_strerror(errno));
        return NULL;
    }
    madvise(memory, MAPPED_BYTES, MADV_HUGEPAGE);
    g_autoptr(Processor) cpu = processor_new(image, machine, memory);
    g_autoptr(GString) input = g_string_new_len(request->input, (gssize)request->input_bytes);
    cpu->request = request;
    cpu->deadline = clock_seconds() + request->timeout_seconds;
    cpu->files[0] = (OpenFile){.bytes = input};
    cpu->files[1] = (OpenFile){.bytes = cpu->simulation->out, .mode = OPEN_WRITE};
    cpu->files[2] = (OpenFile){.bytes = cpu->simulation->err, .mode = OPEN_WRITE};
    processor_start_counting(cpu, image->entry - 1);
    processor_execute(cpu);
    if (cpu->error) {
        g_propagate_error(error, cpu->error);
        return NULL;
    }
    return g_steal_pointer(&cpu->simulation);
}

bool simulation_same_output(const Simulation *one, const Simulation *other)
{
    GHashTableIter files;
    void *name, *bytes;
    for (g_hash_table_iter_init(&files, one->files); g_hash_table_iter_next(&files, &name, &bytes);) {
        const GString *others = g_hash_table_lookup(other->files, name);
        if (!others || !g_string_equal(bytes, others))
            return false;
    }
    return one->status == other->status && g_string_equal(one->out, other->out) &&
           g_hash_table_size(one->files) == g_hash_table_size(other->files);
}
