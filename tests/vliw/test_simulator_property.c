/* Random loops on random machines, against a simulator that ticks cycle by cycle and shares no code with the real one.
 */
#include "support/bundles.h"
#include "support/naive_cache.h"
#include "support/support.h"
#include "vliw/simulator.h"

enum { CASES = 300, BUNDLES = 24, FIRST = 8, VALUES = 6, COUNTER = 20, POINTER = 21, STATUS = 4, SPAN = 1024 };

typedef struct {
    const VliwMachine *machine;
    NaiveCache *data, *code;
    uint32_t registers[VLIW_MOST_REGISTERS];
    uint8_t memory[2 * SPAN];
    unsigned latency_left[VLIW_MOST_REGISTERS]; /* counts down only while the pipeline moves */
    uint64_t arrivals[VLIW_MOST_REGISTERS], fills[DATA_ADDRESS + 2 * SPAN];
    GArray *requests; /* when each miss is answered */
    GQueue buffer;
    uint64_t now, writes_end;
    CycleParts parts;
} Naive;

static void tick(Naive *naive, uint64_t *part)
{
    naive->now++;
    ++*part;
    for (unsigned r = 0; part != &naive->parts.dcache && part != &naive->parts.icache && r < VLIW_MOST_REGISTERS; r++)
        naive->latency_left[r] -= naive->latency_left[r] > 0;
}

static void wait_until(Naive *naive, uint64_t time)
{
    while (naive->now < time)
        tick(naive, &naive->parts.dcache);
}

static void buffer_line(Naive *naive, uint64_t line)
{
    if (!g_queue_find(&naive->buffer, GSIZE_TO_POINTER(line)))
        g_queue_push_tail(&naive->buffer, GSIZE_TO_POINTER(line));
    if (naive->buffer.length * naive->machine->data_cache.line_bytes > naive->machine->write_buffer_bytes) {
        wait_until(naive, naive->writes_end);
        naive->writes_end = naive->now + naive->machine->write_cycles;
        g_queue_pop_head(&naive->buffer);
    }
}

static unsigned in_flight(const Naive *naive)
{
    unsigned count = 0;
    for (guint i = 0; i < naive->requests->len; i++)
        count += g_array_index(naive->requests, uint64_t, i) > naive->now;
    return count;
}

static uint64_t read_line(Naive *naive, uint64_t line)
{
    const NaiveOutcome outcome = naive_cache_access(naive->data, line, false, true);
    if (outcome.is_hit)
        return naive->fills[line];
    while (naive->machine->pending_loads > 0 && in_flight(naive) >= naive->machine->pending_loads)
        tick(naive, &naive->parts.dcache);
    uint64_t fill = 0;
    if (g_queue_remove(&naive->buffer, GSIZE_TO_POINTER(line)))
        fill = naive->writes_end = MAX(naive->now, naive->writes_end) + naive->machine->write_cycles;
    if (outcome.evicted_dirty)
        buffer_line(naive, outcome.evicted);
    fill = MAX(fill, naive->now) + naive->machine->miss_cycles;
    for (guint i = 0; i < naive->requests->len; i++)
        fill = MAX(fill, g_array_index(naive->requests, uint64_t, i));
    g_array_append_val(naive->requests, fill);
    return naive->fills[line] = fill;
}

/* Returns the result, and when a load's data arrives. */
static uint32_t perform(Naive *naive, const Operation *operation, uint64_t *arrival)
{
    const uint32_t a = naive->registers[operation->a], b = naive->registers[operation->b];
    const uint32_t x = b + (uint32_t)operation->constant, address = a + (uint32_t)operation->constant;
    if (opcode_unit(operation->opcode) != UNIT_MEMORY)
        return operation->opcode == OP_MUL ? a * x : operation->opcode == OP_AND ? a & x : a + x;
    const unsigned line_bytes = naive->machine->data_cache.line_bytes, bytes = operation->opcode == OP_PREFETCH ? 1 : 4;
    uint64_t fill = 0;
    for (uint64_t line = address / line_bytes; line <= (address + bytes - 1) / line_bytes; line++) {
        wait_until(naive, naive->machine->pending_loads == 0 ? fill : 0);
        const uint64_t there = operation->opcode == OP_STW ? 0 : read_line(naive, line);
        fill = MAX(fill, there);
        if (operation->opcode == OP_STW && !naive_cache_access(naive->data, line, true, false).is_hit)
            buffer_line(naive, line);
    }
    *arrival = fill > naive->now ? fill + naive->machine->load_latency : 0;
    wait_until(naive, naive->machine->pending_loads == 0 ? fill : 0);
    uint32_t value = b;
    if (operation->opcode == OP_STW)
        memcpy(&naive->memory[address - DATA_ADDRESS], &value, sizeof value);
    memcpy(&value, &naive->memory[address - DATA_ADDRESS], sizeof value);
    return value;
}

/* Returns the next bundle. */
static uint32_t issue(Naive *naive, const Image *image, uint32_t index)
{
    const VliwMachine *machine = naive->machine;
    const Bundle *bundle = &image->bundles[index];
    const Operation *first = &image->operations[bundle->first], *end = first + bundle->count;
    for (uint64_t i = bundle->first; i < bundle->first + bundle->count; i++)
        if (!naive_cache_access(naive->code, i * 4 / machine->instruction_cache.line_bytes, false, true).is_hit)
            for (unsigned cycle = 0; cycle < machine->miss_cycles; cycle++)
                tick(naive, &naive->parts.icache);
    const unsigned also = first->opcode == OP_SYSTEM ? STATUS : REGISTER_ZERO;
    for (const Operation *operation = first; operation < end; operation++)
        while (naive->latency_left[operation->a] || naive->latency_left[operation->b] || naive->latency_left[also])
            tick(naive, &naive->parts.interlock);
    for (const Operation *operation = first; operation < end; operation++)
        wait_until(naive, MAX(naive->arrivals[operation->a], naive->arrivals[operation->b]));

    uint32_t results[VLIW_MOST_WIDTH], next = index + 1;
    uint64_t arrivals[VLIW_MOST_WIDTH] = {0};
    for (unsigned i = 0; i < bundle->count; i++) {
        results[i] = perform(naive, &first[i], &arrivals[i]);
        next = first[i].opcode == OP_BRANCH && naive->registers[first[i].a] ? (uint32_t)first[i].constant : next;
    }
    for (unsigned i = 0; i < bundle->count; i++) {
        const unsigned latencies[UNIT_COUNT] = {machine->alu_latency, machine->multiply_latency, machine->load_latency};
        if (first[i].result == REGISTER_ZERO)
            continue;
        naive->registers[first[i].result] = results[i];
        naive->arrivals[first[i].result] = arrivals[i];
        naive->latency_left[first[i].result] = latencies[opcode_unit(first[i].opcode)];
    }
    tick(naive, &naive->parts.calc);
    for (unsigned cycle = 0; next != index + 1 && cycle < machine->taken_branch_cycles; cycle++)
        tick(naive, &naive->parts.branch);
    return next;
}

static unsigned below(GRand *random, int end)
{
    return (unsigned)g_rand_int_range(random, 0, end);
}

static void add(GArray *list, Operation operation)
{
    g_array_append_val(list, operation);
}

/* Half of the values are in registers past the 64th. */
static uint8_t value_register(unsigned number)
{
    return (uint8_t)(FIRST + number % VALUES + (number % 2 ? 64 : 0));
}

/* Bundle 1 sets the counter, and those from 2 on are the loop's. */
static Image *random_image(GRand *random)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Operation));
    add(list, (Operation)SET(COUNTER, 9));
    add(list, (Operation)NEXT);
    for (unsigned b = 2; b < 2 + BUNDLES; b++) {
        const unsigned start = below(random, VALUES), count = 1 + below(random, 4);
        for (unsigned i = 0; i < count; i++) {
            static const uint8_t firsts[] = {OP_LDW, OP_LDW, OP_STW, OP_PREFETCH, OP_AND, OP_ADD};
            Operation operation = {i == 0             ? firsts[below(random, 6)]
                                   : below(random, 3) ? OP_ADD
                                                      : OP_MUL,
                                   value_register(start + i), value_register(below(random, VALUES)),
                                   value_register(below(random, VALUES)), .constant = (int32_t)below(random, SPAN / 2)};
            if (opcode_unit(operation.opcode) == UNIT_MEMORY)
                operation = (Operation){operation.opcode, operation.opcode == OP_LDW ? operation.result : 0, POINTER,
                                        operation.opcode == OP_STW ? operation.b : 0,
                                        .constant = DATA_ADDRESS + operation.constant};
            else if (operation.opcode == OP_AND)
                operation = (Operation){OP_AND, POINTER, operation.a, .constant = SPAN - 1};
            add(list, operation);
        }
        if (b < BUNDLES && below(random, 6) == 0)
            add(list, (Operation){OP_BRANCH, .a = value_register(start), .constant = (int32_t)b + 2});
        add(list, (Operation)NEXT);
    }
    add(list, (Operation){OP_ADD, COUNTER, COUNTER, .constant = -1});
    add(list, (Operation){OP_ADD, STATUS, value_register(0), .b = value_register(1)});
    add(list, (Operation){OP_BRANCH, .a = COUNTER, .constant = 2});
    return image_of(&g_array_index(list, Operation, 0), list->len);
}

static VliwMachine random_machine(GRand *random)
{
    VliwMachine machine = {.alu_latency = 1 + below(random, 4) / 3, .multiply_latency = 1 + below(random, 5)};
    machine.load_latency = 1 + below(random, 5);
    machine.taken_branch_cycles = below(random, 3);
    machine.miss_cycles = below(random, 30);
    machine.write_cycles = below(random, 20);
    machine.pending_loads = below(random, 5);
    CacheLevel *const caches[] = {&machine.data_cache, &machine.instruction_cache};
    for (size_t c = 0; c < G_N_ELEMENTS(caches); c++) {
        caches[c]->ways = 1 + below(random, 3);
        caches[c]->line_bytes = 16U << below(random, 3);
        caches[c]->bytes = (size_t)caches[c]->ways * caches[c]->line_bytes * (2 + below(random, 6));
    }
    machine.write_buffer_bytes = below(random, 4) * machine.data_cache.line_bytes;
    return machine;
}

static NaiveCache *naive_cache_of(const CacheLevel *level)
{
    return naive_cache_new((unsigned)level->bytes / level->ways / level->line_bytes, level->ways);
}

static void every_part_matches_to_the_cycle(void **state)
{
    (void)state;
    for (guint32 seed = 1; seed <= CASES; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const VliwMachine machine = random_machine(random);
        g_autoptr(Image) image = random_image(random);
        g_autoptr(NaiveCache) data = naive_cache_of(&machine.data_cache),
                              code = naive_cache_of(&machine.instruction_cache);
        g_autoptr(GArray) requests = g_array_new(false, false, sizeof(uint64_t));
        Naive naive = {&machine, data, code, .requests = requests};
        for (uint32_t bundle = image->entry; bundle < image->bundle_count;)
            bundle = issue(&naive, image, bundle);
        g_queue_clear(&naive.buffer);

        g_autoptr(GError) error = NULL;
        g_autoptr(Simulation) simulation = vliw_simulate(image, &machine, &(SimulationRequest){0}, &error);
        assert_no_error(error);
        if (simulation->cycles != naive.now || simulation->status != (uint8_t)naive.registers[STATUS] ||
            memcmp(&simulation->total.parts, &naive.parts, sizeof naive.parts) != 0)
            fail_msg("seed %u: %lu cycles and status %d, against %lu and %d", seed, simulation->cycles,
                     simulation->status, naive.now, (uint8_t)naive.registers[STATUS]);
    }
}

static void a_longer_queue_is_never_slower(void **state)
{
    (void)state;
    for (guint32 seed = 1; seed <= CASES; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        VliwMachine machine = random_machine(random);
        g_autoptr(Image) image = random_image(random);
        uint64_t cycles = UINT64_MAX;
        bool may_gain = true;
        for (machine.pending_loads = 0; machine.pending_loads < 5; machine.pending_loads++) {
            g_autoptr(Simulation) simulation = vliw_simulate(image, &machine, &(SimulationRequest){0}, NULL);
            assert_in_range(simulation->cycles, may_gain ? 0 : cycles, cycles);
            cycles = simulation->cycles;
            may_gain = simulation->has_filled_queue;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_matches_to_the_cycle),
        cmocka_unit_test(a_longer_queue_is_never_slower),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
