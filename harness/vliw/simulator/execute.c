/* The simulator's inner loop. A step costs a test of whether its bundle touches an unfinished result, and a switch.
 * Cycles are not counted one by one: they follow from a bundle's index, and executions from the taken branches. */
#include "vliw/simulator/processor.h"

#define HOT static inline __attribute__((always_inline))

HOT CycleParts *stalls_of(const Processor *cpu, uint32_t bundle)
{
    return &cpu->stalls[cpu->steps.bundles[bundle].function];
}

HOT void stall_for_data(Processor *cpu, uint32_t bundle, uint64_t cycles, uint64_t *blame)
{
    cpu->stalled += cycles;
    stalls_of(cpu, bundle)->dcache += cycles;
    *blame += cycles;
}

HOT void fetch(Processor *cpu, uint32_t bundle, uint32_t line)
{
    if (line == cpu->code_line)
        return;
    cpu->code_line = line;
    if (G_LIKELY(cache_touch(&cpu->caches.code, line)))
        return;
    cpu->stalled += cpu->caches.miss_cycles;
    stalls_of(cpu, bundle)->icache += cpu->caches.miss_cycles;
}

HOT void fetch_bundle(Processor *cpu, uint32_t bundle)
{
    for (uint32_t line = cpu->steps.bundles[bundle].first_line; line <= cpu->steps.bundles[bundle].last_line; line++)
        fetch(cpu, bundle, line);
}

HOT void mark_unfinished(Processor *cpu, unsigned reg, uint64_t *unfinished)
{
    if (G_LIKELY(reg < WORD_BITS))
        *unfinished |= UINT64_C(1) << reg;
    else if (reg != SINK)
        cpu->further_unfinished |= UINT64_C(1) << reg % WORD_BITS;
}

HOT void add_use(LoadUses *uses, uint64_t static_cycles, uint64_t dynamic_cycles, uint64_t overlap)
{
    uses->uses++;
    uses->static_cycles += static_cycles;
    uses->dynamic_cycles += dynamic_cycles;
    uses->overlap += overlap;
}

HOT void measure_use(Processor *cpu, const Flight *flight, uint32_t bundle)
{
    if (!flight->site || flight->site->is_frame)
        return;
    SiteProfile *profile = &flight->site->profile;
    const uint64_t static_cycles = cpu->origin + bundle - flight->ready + cpu->machine.load_latency;
    const uint64_t dynamic_cycles = processor_clock(cpu, bundle) - flight->issue;
    const uint64_t overlap = cpu->opened - flight->closed;
    cpu->closed++;
    add_use(&profile->all, static_cycles, dynamic_cycles, overlap);
    cpu->static_distances[MIN(static_cycles, DISTANCE_BINS - 1)]++;
    cpu->dynamic_distances[MIN(dynamic_cycles, DISTANCE_BINS - 1)]++;
    if (flight->arrival) {
        add_use(&profile->late, static_cycles, dynamic_cycles, overlap);
        profile->normalised_cycles += (dynamic_cycles + overlap - 1) / overlap;
    }
}

HOT void await_latency(Processor *cpu, const Flight *flight, uint32_t bundle)
{
    if (flight->ready > cpu->origin + bundle) {
        stalls_of(cpu, bundle)->interlock += flight->ready - (cpu->origin + bundle);
        cpu->origin = flight->ready - bundle;
    }
}

HOT void await_data(Processor *cpu, const Flight *flight, uint32_t bundle)
{
    if (flight->arrival > processor_clock(cpu, bundle))
        stall_for_data(cpu, bundle, flight->arrival - processor_clock(cpu, bundle), &flight->site->profile.wait_cycles);
}

HOT void forget(Processor *cpu, const Flight *flight, G_GNUC_UNUSED uint32_t bundle)
{
    cpu->closed += flight->site && !flight->site->is_frame;
}

#define FOR_EACH_FLIGHT(set, act)                                                                                      \
    for (unsigned word = 0; word < words; word++)                                                                      \
        for (uint64_t left = (set)[word]; left; left &= left - 1)                                                      \
    act(cpu, &cpu->flights[word * WORD_BITS + (unsigned)__builtin_ctzll(left)], bundle)

/* Holds a bundle back until its operands are there. `due` is what it touches of the unfinished registers. */
HOT void prepare(Processor *cpu, uint32_t bundle, const uint64_t *due, unsigned words)
{
    uint64_t awaited[SET_WORDS] = {0}, overwritten[SET_WORDS] = {0};
    for (unsigned word = 0; word < words; word++) {
        awaited[word] = due[word] & cpu->steps.bundles[bundle].reads[word];
        overwritten[word] = due[word] ^ awaited[word];
    }
    if (words == 1 && awaited[0] && !(awaited[0] & (awaited[0] - 1))) {
        const Flight *only = &cpu->flights[__builtin_ctzll(awaited[0])];
        await_latency(cpu, only, bundle);
        await_data(cpu, only, bundle);
        measure_use(cpu, only, bundle);
    } else {
        FOR_EACH_FLIGHT(awaited, await_latency);
        FOR_EACH_FLIGHT(awaited, await_data);
        FOR_EACH_FLIGHT(awaited, measure_use);
    }
    FOR_EACH_FLIGHT(overwritten, forget);
}

/* Returns what is left of `unfinished`. */
static __attribute__((noinline)) uint64_t prepare_wide(Processor *cpu, uint32_t bundle, uint64_t unfinished)
{
    const uint64_t *touches = cpu->steps.bundles[bundle].touches;
    const uint64_t due[SET_WORDS] = {touches[0] & unfinished, touches[1] & cpu->further_unfinished};
    prepare(cpu, bundle, due, SET_WORDS);
    cpu->further_unfinished ^= due[1];
    return unfinished ^ due[0];
}

/* When the line is in the cache. */
HOT uint64_t read_line(Processor *cpu, uint32_t bundle, uint64_t line, SiteProfile *profile, bool *has_missed)
{
    const CacheOutcome outcome = cache_access(&cpu->caches.data, line, CACHE_READ);
    if (G_UNLIKELY(!outcome.is_hit)) {
        *has_missed = true;
        stall_for_data(cpu, bundle,
                       model_caches_fill(&cpu->caches, line, outcome.slot,
                                         outcome.evicted_dirty ? outcome.evicted : CACHE_NO_LINE,
                                         processor_clock(cpu, bundle)),
                       &profile->queue_cycles);
    }
    return cpu->caches.fills[outcome.slot];
}

/* A blocking cache stops the core until the line is there. */
HOT void block(Processor *cpu, uint32_t bundle, uint64_t fill, SiteProfile *profile)
{
    if (cpu->caches.queue_size == 0 && fill > processor_clock(cpu, bundle))
        stall_for_data(cpu, bundle, fill - processor_clock(cpu, bundle), &profile->wait_cycles);
}

/* For a load that straddles two lines, the first of which comes at `fill`. */
static __attribute__((noinline)) uint64_t read_further_line(Processor *cpu, uint32_t bundle, uint64_t line,
                                                            uint64_t fill, SiteProfile *profile, bool *has_missed)
{
    block(cpu, bundle, fill, profile);
    const uint64_t second = read_line(cpu, bundle, line, profile, has_missed);
    return MAX(fill, second);
}

/* Boyer and Moore's majority vote. */
HOT void measure_stride(SiteState *site, uint32_t address, uint64_t cycle)
{
    SiteProfile *profile = &site->profile;
    const int32_t step = (int32_t)(address - site->last_address);
    if (step != profile->stride && site->votes == 0) {
        profile->stride = step;
        profile->strided = profile->strided_cycles = 0;
    }
    const bool agrees = step == profile->stride;
    site->votes += agrees ? 1 : UINT64_MAX;
    profile->strided += agrees;
    profile->strided_cycles += agrees ? cycle - site->last_cycle : 0;
    site->last_address = address;
    site->last_cycle = cycle;
}

HOT void tell_observer(const Processor *cpu, const Step *step, uint32_t address, bool has_missed)
{
    if (G_UNLIKELY(cpu->observer))
        cpu->observer->see(cpu->observer, step->site, address, cpu->origin + step->bundle, has_missed);
}

HOT void time_load(Processor *cpu, const Step *step, uint32_t address, unsigned bytes)
{
    const uint32_t bundle = step->bundle;
    SiteState *site = &cpu->sites[step->site];
    const uint64_t line = address >> cpu->caches.line_bits;
    bool has_missed = false;
    uint64_t fill = read_line(cpu, bundle, line, &site->profile, &has_missed);
    if (G_UNLIKELY((address + bytes - 1) >> cpu->caches.line_bits != line)) {
        bool has_missed_too = false;
        fill = read_further_line(cpu, bundle, line + 1, fill, &site->profile, &has_missed_too);
        has_missed |= has_missed_too;
    }
    site->profile.accesses++;
    site->profile.misses += has_missed;
    tell_observer(cpu, step, address, has_missed);
    measure_stride(site, address, cpu->origin + bundle);
    const uint64_t now = processor_clock(cpu, bundle);
    if (G_LIKELY(step->result != SINK)) {
        cpu->flights[step->result] =
            (Flight){cpu->origin + bundle + cpu->machine.load_latency,
                     fill > now ? fill + cpu->machine.load_latency : 0, site, now, cpu->closed};
        cpu->opened += !site->is_frame;
    }
    if (G_UNLIKELY(fill > now))
        block(cpu, bundle, fill, &site->profile);
}

HOT void delay(Processor *cpu, const Step *step, unsigned latency)
{
    Flight *flight = &cpu->flights[step->result % VLIW_MOST_REGISTERS];
    flight->ready = cpu->origin + step->bundle + latency;
    flight->arrival = 0;
    flight->site = NULL;
}

HOT uint32_t value_at(const uint8_t *memory, Opcode opcode)
{
    uint32_t word;
    memcpy(&word, memory, sizeof word);
    return opcode == OP_LDW    ? word
           : opcode == OP_LDH  ? (uint32_t)(int16_t)word
           : opcode == OP_LDHU ? (uint16_t)word
           : opcode == OP_LDB  ? (uint32_t)(int8_t)word
                               : (uint8_t)word;
}

HOT bool load(Processor *cpu, const Step *step, uint32_t address, uint64_t *unfinished)
{
    if (G_LIKELY(processor_has_address(cpu, address))) {
        cpu->registers[step->result] = value_at(cpu->memory + address, step->opcode);
        time_load(cpu, step, address, step->opcode == OP_LDW ? 4 : step->opcode <= OP_LDHU ? 2 : 1);
    } else if (step->is_dismissible) {
        cpu->registers[step->result] = 0;
        if (step->result != SINK)
            delay(cpu, step, cpu->machine.load_latency);
    } else {
        return processor_fail_access(cpu, step->bundle, "reads", address);
    }
    mark_unfinished(cpu, step->result, unfinished);
    return true;
}

HOT void prefetch(Processor *cpu, const Step *step, uint32_t address)
{
    SiteProfile *profile = &cpu->sites[step->site].profile;
    profile->prefetches++;
    if (!processor_has_address(cpu, address))
        return;
    bool has_missed = false;
    block(cpu, step->bundle, read_line(cpu, step->bundle, address >> cpu->caches.line_bits, profile, &has_missed),
          profile);
    profile->prefetch_fills += has_missed;
}

HOT bool store(Processor *cpu, const Step *step, uint32_t address, uint32_t value)
{
    if (G_UNLIKELY(!processor_has_address(cpu, address)))
        return processor_fail_access(cpu, step->bundle, "writes", address);
    const unsigned bytes = step->opcode == OP_STW ? 4 : step->opcode == OP_STH ? 2 : 1;
    if (bytes == 4)
        memcpy(cpu->memory + address, &value, 4);
    else if (bytes == 2)
        memcpy(cpu->memory + address, &value, 2);
    else
        cpu->memory[address] = (uint8_t)value;
    SiteProfile *profile = &cpu->sites[step->site].profile;
    ModelCaches *caches = &cpu->caches;
    bool has_missed = false;
    for (uint64_t line = address >> caches->line_bits; line <= (address + bytes - 1) >> caches->line_bits; line++) {
        if (cache_access(&caches->data, line, CACHE_DIRTY | CACHE_NO_ALLOCATE).is_hit)
            continue;
        has_missed = true;
        stall_for_data(cpu, step->bundle, model_caches_buffer_write(caches, line, processor_clock(cpu, step->bundle)),
                       &profile->queue_cycles);
    }
    profile->accesses++;
    profile->misses += has_missed;
    tell_observer(cpu, step, address, has_missed);
    if (cpu->sites[step->site].is_frame || G_LIKELY(++cpu->stores != cpu->request->store_limit))
        return true;
    cpu->simulation->is_cut_short = true;
    processor_stop_counting(cpu, step->bundle);
    return false;
}

/* The first step of the target, or NULL if the run is over. */
HOT const Step *branch(Processor *cpu, const Step *step, uint32_t target)
{
    const uint32_t from = step->bundle;
    if (G_UNLIKELY(target - 1 >= cpu->image->bundle_count - 1)) {
        processor_fail(cpu, from,
                       "the program jumps to %#x, where there is no code; check its pointers to functions, "
                       "and for writes past an array on the stack",
                       target);
        return NULL;
    }
    if (G_UNLIKELY(cpu->origin + from >= cpu->next_poll) && !processor_poll(cpu, from))
        return NULL;
    if (step->opcode == OP_CALL) {
        cpu->registers[step->result] = from + 1;
        cpu->calls[cpu->call_depth++ % REMEMBERED_CALLS] = from;
    }
    cpu->call_depth -= step->opcode == OP_JUMP && step->a == REGISTER_LINK;
    cpu->exits[from]++;
    cpu->entries[target]++;
    cpu->origin += (uint64_t)from + 1 + cpu->machine.taken_branch_cycles - target;
    const BundleSteps *decoded = &cpu->steps.bundles[target];
    fetch(cpu, target, decoded->first_line);
    return &cpu->steps.steps[decoded->first_step];
}

/* clang-format off */
#define ARITHMETIC(X)                                                                                                  \
    X(OP_ADD, a + x) X(OP_SUB, a - x) X(OP_RSUB, x - a) X(OP_AND, a & x) X(OP_OR, a | x) X(OP_XOR, a ^ x)              \
    X(OP_SHL, a << (x & 31)) X(OP_SHR, a >> (x & 31)) X(OP_SAR, (int32_t)a >> (x & 31))                                \
    X(OP_SH1ADD, (a << 1) + x) X(OP_SH2ADD, (a << 2) + x) X(OP_SH3ADD, (a << 3) + x)                                   \
    X(OP_MIN, MIN((int32_t)a, (int32_t)x)) X(OP_MAX, MAX((int32_t)a, (int32_t)x))                                      \
    X(OP_MINU, MIN(a, x)) X(OP_MAXU, MAX(a, x)) X(OP_EQ, a == x) X(OP_NE, a != x)                                      \
    X(OP_LT, (int32_t)a < (int32_t)x) X(OP_LE, (int32_t)a <= (int32_t)x)                                               \
    X(OP_GT, (int32_t)a > (int32_t)x) X(OP_GE, (int32_t)a >= (int32_t)x)                                               \
    X(OP_LTU, a < x) X(OP_LEU, a <= x) X(OP_GTU, a > x) X(OP_GEU, a >= x)                                              \
    X(OP_SXTB, (int8_t)a) X(OP_SXTH, (int16_t)a) X(OP_CLZ, a ? __builtin_clz(a) : 32)                                  \
    X(OP_SELECT, __builtin_expect_with_probability(registers[step->c] != 0, 1, 0.5) ? a : x)                           \
    X(OP_MUL, a * x) X(OP_MULH, (int64_t)(int32_t)a * (int32_t)x >> 32) X(OP_MULHU, (uint64_t)a * x >> 32)
#define COMPUTE(opcode, value) case opcode: registers[step->result] = (uint32_t)(value); break;
/* clang-format on */

void processor_execute(Processor *cpu)
{
    uint32_t *const registers = cpu->registers;
    uint64_t unfinished = 0;
    const BundleSteps *entry = &cpu->steps.bundles[cpu->image->entry];
    fetch(cpu, cpu->image->entry, entry->first_line);
    for (const Step *step = &cpu->steps.steps[entry->first_step];;) {
        const uint64_t due = step->watched & unfinished;
        if (due) {
            prepare(cpu, step->bundle, &due, 1);
            unfinished ^= due;
        }
        const uint32_t a = registers[step->a], b = registers[step->b], constant = (uint32_t)step->constant;
        const uint32_t x = b + constant;
        switch (step->opcode) {
            ARITHMETIC(COMPUTE)
        case STEP_DELAY:
            delay(cpu, step, constant);
            mark_unfinished(cpu, step->result, &unfinished);
            break;
        case STEP_FETCH:
            fetch_bundle(cpu, step->bundle);
            break;
        case STEP_WATCH:
            unfinished = prepare_wide(cpu, step->bundle, unfinished);
            break;
        case OP_LDW:
        case OP_LDH:
        case OP_LDHU:
        case OP_LDB:
        case OP_LDBU:
            if (!load(cpu, step, a + constant, &unfinished))
                return;
            break;
        case OP_PREFETCH:
            prefetch(cpu, step, a + constant);
            break;
        case OP_STW:
        case OP_STH:
        case OP_STB:
            if (!store(cpu, step, a + constant, b))
                return;
            break;
        case OP_BRANCH:
        case OP_BRANCH_ZERO:
            if ((a != 0) != (step->opcode == OP_BRANCH))
                break;
            /* fall through */
        case OP_JUMP:
        case OP_CALL:
            if (!(step = branch(cpu, step, step->opcode >= OP_JUMP ? a + constant : constant)))
                return;
            continue;
        case OP_SYSTEM:
            if (!processor_serve(cpu, step->bundle))
                return;
            break;
        case OP_TRAP:
            processor_fail(cpu, step->bundle,
                           "the program reaches a trap; look for undefined behaviour, such as a "
                           "null pointer or a division by zero");
            return;
        default:
            __builtin_unreachable();
        }
        step++;
    }
}
