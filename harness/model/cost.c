#include "model/cost_parts.h"

#include "model/footprint.h"
#include "nest/vector_form.h"

#include <string.h>

static const double DIVISION_OPERATIONS = 16; /* also a call */
static const double EXTREME_OPERATIONS = 4;   /* fmin or fmax of vectors */
static const double LOOP_START_CYCLES = 15;
static const double USABLE_SHARE_OF_CACHE = 0.45;
static const double LEAPING_LOAD = 2.5;      /* one that leaps from row to row also wastes cache sets and TLB entries */
static const double STREAM_PENALTY = 0.03;   /* on the time for memory, for each row that is streamed at once */
static const double STREAM_START_LINES = 12; /* that go by before the hardware prefetches a run from beyond L2 */
static const double COLUMN_MISS_CYCLES = 10; /* no prefetcher follows plain loops down a column */
static const double MISS_BYTES_PER_CYCLE[] = {32, 16, 6};

static double call_operations(const Expression *call, double lanes)
{
    const CallForm form = call_form(call);
    if (form == CALL_MAGNITUDE)
        return 1;
    if (form == CALL_BY_LANE || lanes == 1)
        return DIVISION_OPERATIONS * lanes;
    return form == CALL_ROOT ? DIVISION_OPERATIONS : EXTREME_OPERATIONS;
}

/* A product that feeds a sum fuses with it. */
static double operations(const Expression *expression, bool feeds_sum, double lanes)
{
    const bool is_binary = expression->kind == EXPRESSION_BINARY;
    const bool is_sum = is_binary && strchr("+-", expression->text[0]);
    double count = is_binary && !(feeds_sum && expression->text[0] == '*');
    if (is_binary && expression->text[0] == '/')
        count = DIVISION_OPERATIONS;
    if (expression->kind == EXPRESSION_CALL)
        count = call_operations(expression, lanes);
    for (unsigned o = 0; o < expression->count; o++)
        count += operations(expression->operands[o], is_sum, lanes);
    return count;
}

double band_operations(const Band *band, double lanes)
{
    double count = 0;
    for (unsigned s = 0; s < band->statements->len; s++)
        count += operations(band_statement(band, s)->value, false, lanes);
    return count;
}

static double rows_of(const Transform *transform, const Operand *operand)
{
    return transform->jam > 1 && operand->moves[transform->jam_loop] ? transform->jam : 1;
}

static double load_cost(const Transform *transform, Layout layout)
{
    if (layout == LAYOUT_TRANSPOSED)
        return UNALIGNED_LOAD + log2(transform->lanes);
    return UNALIGNED_LOAD * (layout == LAYOUT_SCATTERED ? transform->lanes : 1);
}

static double vector_cycles_per_iteration(const Setting *setting, const Transform *transform, const Lanes *lanes)
{
    const Band *band = setting->band;
    double inner_trips = 1;
    double panel_uses = 1;
    const unsigned vector_position = transform_position(transform, transform->vector_loop);
    for (unsigned position = transform->outside; position < band->loops; position++)
        if (position != vector_position)
            *(position > vector_position ? &inner_trips : &panel_uses) *=
                tile_length(setting, transform, transform->order[position]);

    double accesses = 0;
    double latency = 0;
    double once_a_tile = vector_position + 1 < band->loops ? LOOP_START_CYCLES : 0;
    double packing = 0;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = band_operand_at(band, o);
        const double rows = rows_of(transform, operand);
        const double cost = load_cost(transform, lanes[o].layout) * (operand->is_read + 2 * operand->is_written);
        if (lanes[o].layout == LAYOUT_UNIFORM && operand->is_written) {
            const double in_turn = transform->reassociates ? 1 : transform->vectors * transform->lanes;
            latency = fmax(latency, ARITHMETIC_LATENCY * in_turn * transform->jam / rows);
        } else if (lanes[o].layout == LAYOUT_UNIFORM || lanes[o].layout == LAYOUT_REGISTER) {
            accesses += operand->rank > 0 ? rows + fmax(0, rows - ADDRESS_REGISTERS) : 0;
        } else if (lanes[o].is_resident) {
            once_a_tile += rows * transform->vectors * cost / LOADS_PER_CYCLE;
            latency = fmax(latency, operand->is_written ? ARITHMETIC_LATENCY : 0);
        } else {
            const bool leaps =
                vector_position + 1 < band->loops && !operand->is_contiguous[transform->order[band->loops - 1]];
            accesses += rows * transform->vectors * (lanes[o].is_packed ? 1 : fmax(cost, leaps ? LEAPING_LOAD : 0));
            packing += lanes[o].is_packed ? (cost + 2) / transform->lanes / panel_uses : 0;
        }
    }
    const double copies = transform->jam * transform->vectors;
    const double arithmetic = band_operations(band, transform->lanes) * copies / ARITHMETIC_PER_CYCLE;
    const double memory = accesses / LOADS_PER_CYCLE;
    const double cycles = fmax(fmax(arithmetic, memory), latency) + 0.15 * fmin(arithmetic, memory) + 0.25;
    return (cycles + once_a_tile / inner_trips) / (copies * transform->lanes) + packing;
}

/* What is left over after whole strips runs a little slower, and takes whole units. */
static double edge_penalty(double extent, unsigned strip, unsigned unit)
{
    return (unit * ceil(extent / unit) + 0.15 * fmod(extent, strip)) / extent + (extent < strip);
}

static double vector_cycles(const Setting *setting, const Transform *transform, const Lanes *lanes)
{
    double cycles = vector_cycles_per_iteration(setting, transform, lanes);
    for (unsigned loop = 0; loop < setting->band->loops; loop++)
        cycles *= setting->extents[loop];
    if (transform->jam > 1)
        cycles *= edge_penalty(setting->extents[transform->jam_loop], transform->jam, 1);
    return cycles * edge_penalty(setting->extents[transform->vector_loop], transform->vectors * transform->lanes,
                                 transform->lanes);
}

static bool walks_columns(const Band *band, const Transform *transform)
{
    const unsigned innermost = transform->order[band->loops - 1];
    bool walks = false;
    for (unsigned o = 0; o < band->operands->len && transform->vectors == 0; o++)
        walks |= band_operand_at(band, o)->moves[innermost] && !band_operand_at(band, o)->is_contiguous[innermost];
    return walks;
}

/* What a cache fetches: the loops whose single iterations fit in it reuse their data, and those round them do not. */
static double traffic_bytes(const Setting *setting, const Transform *transform, const CacheLevel *cache)
{
    Level levels[MAX_LEVELS];
    const unsigned count = transform_levels(transform, setting->band, levels);
    const double capacity = USABLE_SHARE_OF_CACHE * (double)cache->bytes;
    double lengths[MAX_DEPTH];
    memcpy(lengths, setting->extents, sizeof lengths);
    double bytes = footprint_bytes(setting->band, lengths, cache->line_bytes);
    if (bytes <= capacity)
        return 0;
    double repeats = 1;
    for (const Level *level = levels; level < levels + count; level++) {
        const double trips = fmax(1, lengths[level->loop] / level->step);
        lengths[level->loop] /= trips;
        const double inside = footprint_bytes(setting->band, lengths, cache->line_bytes);
        if (inside <= capacity)
            break;
        repeats *= trips;
        bytes = inside;
    }
    return repeats * bytes;
}

double cost_cycles(const Setting *setting, const Transform *transform, const Lanes *lanes)
{
    double core = transform->vectors > 0 ? vector_cycles(setting, transform, lanes) : scalar_cycles(setting, transform);
    double memory = 0;
    double tile[MAX_DEPTH];
    for (unsigned loop = 0; loop < setting->band->loops; loop++)
        tile[loop] = tile_length(setting, transform, loop);
    for (unsigned level = 0; level < setting->caches.levels; level++) {
        const CacheLevel *cache = &setting->caches.data[level];
        const double restarts =
            level > 0 ? STREAM_START_LINES / footprint_run_lines(setting->band, tile, cache->line_bytes) : 0;
        const double bytes = traffic_bytes(setting, transform, cache);
        memory += bytes * (1 + restarts) / MISS_BYTES_PER_CYCLE[MIN(level, G_N_ELEMENTS(MISS_BYTES_PER_CYCLE) - 1)];
        if (level == 0 && walks_columns(setting->band, transform))
            core += COLUMN_MISS_CYCLES * bytes / cache->line_bytes;
    }
    if (transform->vectors > 0 && transform->order[setting->band->loops - 1] == transform->vector_loop)
        memory *= 1 + STREAM_PENALTY * transform->jam;
    return fmax(core, memory) + 0.3 * fmin(core, memory);
}

unsigned cost_registers(const Band *band, const Transform *transform, const Lanes *lanes)
{
    unsigned registers = 1;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const unsigned rows = (unsigned)rows_of(transform, band_operand_at(band, o));
        if (lanes[o].is_resident)
            registers += rows * transform->vectors;
        else if (lanes[o].layout == LAYOUT_TRANSPOSED && !lanes[o].is_packed)
            registers += rows * transform->vectors * transform->lanes;
        else if (lanes[o].layout != LAYOUT_UNIFORM && lanes[o].layout != LAYOUT_REGISTER && rows < transform->jam)
            registers += transform->vectors;
    }
    return registers;
}
