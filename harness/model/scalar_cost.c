/* What compilers and cores make of plain loops that are tiled, unrolled and jammed. */
#include "model/cost_parts.h"

#include "model/footprint.h"
#include "nest/vector_form.h"

static const double START_CYCLES = 5;        /* of an innermost loop */
static const double VECTOR_START_CYCLES = 5; /* more, if it is vectorised, and again if it then has a remainder */
static const double STORED_SUM_LATENCY = 13; /* of a sum that goes through memory */
static const double RECURRENCE_LATENCY = 2;  /* for each operation of a body whose result the next one needs */
static const double WINDOW = 64;             /* dependent operations that can wait while the next loop starts */
static const double CONFLICT_CYCLES = 8;
static const double MOST_OVERLAP_CHECKS = 10; /* beyond which compilers do not vectorise */
enum { COMPILERS_VECTOR_BYTES = 32, COMPILERS_JAM = 2 };

/* One pass of the innermost loop. */
typedef struct {
    double loads, stores, operations;
    double hoisted;          /* loads and stores that happen once, outside the loop */
    double latency, chained; /* of the sums carried from pass to pass, and the operations that wait for them */
    double conflicts;        /* lines that evict one another before they are used again */
    double lanes, overlap_checks;
    double copies; /* of the source's body */
} Pass;

/* Walking down a column uses only the sets that the length of a row lets it reach. */
static double conflicting_lines(const Setting *setting, const Operand *operand, double trips, double copies)
{
    const CacheLevel *cache = &setting->caches.data[0];
    if (setting->caches.levels == 0 || cache->ways == 0)
        return 0;
    const guint64 row_bytes = (guint64)fmin(footprint_row_bytes(setting->band, operand, setting->extents), G_MAXUINT32);
    const double alignment = fmax((double)(row_bytes & -row_bytes), cache->line_bytes);
    const double room = fmax((double)cache->bytes / alignment, cache->ways);
    return fmax(0, 1 - room / trips) * ceil(copies * operand->bytes / cache->line_bytes);
}

/* Compilers cannot tell apart the copies of an element of an array whose rows have run-time lengths. So a sum into
 * one stays in memory, and stores to several need checks for overlap. */
static void add_operand(Pass *pass, const Setting *setting, const Operand *operand, unsigned innermost, double copies,
                        double trips)
{
    const bool may_overlap = operand->is_written && copies > 1 && operand->rank > 1;
    if (operand->moves[innermost] || may_overlap) {
        pass->loads += copies * operand->is_read;
        pass->stores += copies * operand->is_written;
    } else {
        pass->hoisted += copies * (operand->is_read + operand->is_written);
    }
    if (operand->moves[innermost] && !operand->is_contiguous[innermost]) {
        pass->lanes = 1;
        pass->conflicts += conflicting_lines(setting, operand, trips, copies);
    } else if (!operand->moves[innermost] && operand->is_written && !operand->is_per_iteration) {
        pass->lanes = 1;
        pass->latency =
            fmax(pass->latency, may_overlap ? STORED_SUM_LATENCY : ARITHMETIC_LATENCY * pass->copies / copies);
        pass->chained += pass->copies * (may_overlap ? 3 : 1);
    } else if (may_overlap) {
        pass->overlap_checks += copies * (copies - 1) / 2;
    }
}

/* Left to themselves, compilers jam the next loop out if that spares stores. */
static bool compiler_jams(const Band *band, const Transform *transform)
{
    bool spares_stores = transform->jam == 1 && band->loops > 1;
    for (unsigned o = 0; o < band->operands->len && spares_stores; o++)
        spares_stores = !band_operand_at(band, o)->is_written || band_operand_at(band, o)->is_per_iteration ||
                        !band_operand_at(band, o)->moves[transform->order[band->loops - 2]];
    return spares_stores;
}

/* Compilers do not vectorise a loop with such a call. */
static bool calls_library(const Expression *expression)
{
    bool calls = expression->kind == EXPRESSION_CALL && call_form(expression) != CALL_MAGNITUDE;
    for (unsigned o = 0; o < expression->count && !calls; o++)
        calls = calls_library(expression->operands[o]);
    return calls;
}

static Pass pass_of(const Setting *setting, const Transform *transform, unsigned jam_loop, unsigned jam)
{
    const Band *band = setting->band;
    const unsigned innermost = transform->order[band->loops - 1];
    Pass pass = {.operations = band_operations(band, 1) * jam,
                 .loads = MAX(jam, ADDRESS_REGISTERS) - ADDRESS_REGISTERS,
                 .lanes = lanes_per_vector(band, MIN(setting->vector_bytes, COMPILERS_VECTOR_BYTES)),
                 .copies = jam};
    for (unsigned o = 0; o < band->operands->len; o++)
        add_operand(&pass, setting, band_operand_at(band, o), innermost,
                    band_operand_at(band, o)->moves[jam_loop] ? jam : 1, tile_length(setting, transform, innermost));
    for (unsigned s = 0; s < band->statements->len; s++)
        if (calls_library(band_statement(band, s)->value))
            pass.lanes = 1;
    if (band->recurs[innermost]) {
        const bool rows_wait = jam > 1 && band->recurs[jam_loop] && transform->skew == 0;
        pass.lanes = 1;
        pass.latency = fmax(pass.latency, RECURRENCE_LATENCY * band_operations(band, 1) * (rows_wait ? sqrt(jam) : 1));
        pass.chained += pass.operations;
    }
    return pass;
}

static double pass_cycles(const Pass *pass, double access_cost)
{
    const double memory = access_cost * (pass->loads / LOADS_PER_CYCLE + pass->stores);
    const double arithmetic = pass->operations / ARITHMETIC_PER_CYCLE;
    return fmax(memory, arithmetic) + 0.15 * fmin(memory, arithmetic) + 0.25 + CONFLICT_CYCLES * pass->conflicts;
}

/* The sums of a short loop overlap with those of the next. */
static double loop_cycles(const Pass *pass, double trips)
{
    if (trips == 0)
        return 0;
    const double start = START_CYCLES + pass->hoisted / LOADS_PER_CYCLE;
    if (pass->lanes > 1 && pass->overlap_checks <= MOST_OVERLAP_CHECKS) {
        const double left_over = fmod(trips, pass->lanes);
        return start + pass->overlap_checks + VECTOR_START_CYCLES * (left_over > 0 ? 2 : 1) +
               floor(trips / pass->lanes) * pass_cycles(pass, UNALIGNED_LOAD) + left_over * pass_cycles(pass, 1);
    }
    const double busy = start + trips * pass_cycles(pass, 1);
    const double waiting = trips * pass->latency * trips * pass->chained / (trips * pass->chained + WINDOW);
    return sqrt(hypot(busy * busy, waiting * waiting));
}

/* Of the innermost loop's whole extent, tile by tile, for each copy of the body. */
static double sweep_cycles(const Setting *setting, const Transform *transform, unsigned jam_loop, unsigned jam)
{
    const Pass pass = pass_of(setting, transform, jam_loop, jam);
    const unsigned innermost = transform->order[setting->band->loops - 1];
    const double extent = setting->extents[innermost];
    const double tile = tile_length(setting, transform, innermost);
    return (floor(extent / tile) * loop_cycles(&pass, tile) + loop_cycles(&pass, fmod(extent, tile))) / jam;
}

double scalar_cycles(const Setting *setting, const Transform *transform)
{
    const Band *band = setting->band;
    const bool is_compilers = compiler_jams(band, transform);
    const unsigned jam_loop = is_compilers ? transform->order[band->loops - 2] : transform->jam_loop;
    const unsigned jam = is_compilers ? COMPILERS_JAM : transform->jam;
    const double extent = setting->extents[jam_loop];
    const double tile = tile_length(setting, transform, jam_loop);
    const double unjammed = (floor(extent / tile) * fmod(tile, jam) + fmod(fmod(extent, tile), jam)) / extent;
    double cycles = (1 - unjammed) * sweep_cycles(setting, transform, jam_loop, jam) +
                    unjammed * sweep_cycles(setting, transform, jam_loop, 1);
    for (unsigned position = 0; position + 1 < band->loops; position++)
        cycles *= setting->extents[transform->order[position]];
    return cycles;
}
