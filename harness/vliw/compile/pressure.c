#include "vliw/compile/pressure.h"

#include <string.h>

static uint16_t new_value(Pressure *pressure, Register r)
{
    pressure->readers[++pressure->value_count] = 0;
    return pressure->value_in[r] = (uint16_t)pressure->value_count;
}

static void number_values(Pressure *pressure, const Instruction *instruction, unsigned index)
{
    const Register named[] = {instruction->a, instruction->b == instruction->a ? REGISTER_ZERO : instruction->b,
                              instruction->c == instruction->a || instruction->c == instruction->b ? REGISTER_ZERO
                                                                                                   : instruction->c};
    for (size_t s = 0; s < G_N_ELEMENTS(named); s++) {
        if (named[s] >= FIRST_VIRTUAL && pressure->value_in[named[s]] == 0) {
            new_value(pressure, named[s]);
            pressure->at_entry++;
        }
        pressure->sources[index][s] = pressure->value_in[named[s]];
        pressure->readers[pressure->value_in[named[s]]]++;
    }
    pressure->result[index] = instruction->result >= FIRST_VIRTUAL ? new_value(pressure, instruction->result) : 0;
}

static bool is_live_at_exit(const Region *region, const Liveness *liveness, Register r)
{
    for (unsigned i = 0; i < region->count; i++)
        if (goes_to_block(&region->code[i]) && set_has(live_at_entry(liveness, region->code[i].constant), r))
            return true;
    return false;
}

void pressure_prepare(Pressure *pressure, const Region *region, const Liveness *liveness, const uint64_t *before,
                      const uint64_t *after)
{
    pressure->value_count = 0;
    pressure->at_entry = 0;
    for (unsigned i = 0; i < region->count; i++)
        number_values(pressure, &region->code[i], i);

    pressure->passing = -pressure->at_entry;
    for (size_t w = FIRST_VIRTUAL / 64; w < liveness->words; w++)
        pressure->passing += __builtin_popcountll(before[w]);

    for (unsigned i = 0; i < region->count; i++) {
        const Instruction *instruction = &region->code[i];
        const Register named[] = {instruction->result, instruction->a, instruction->b, instruction->c};
        for (size_t n = 0; n < G_N_ELEMENTS(named); n++) {
            const uint16_t last = pressure->value_in[named[n]];
            if (last != 0 && (set_has(after, named[n]) || is_live_at_exit(region, liveness, named[n])))
                pressure->readers[last]++;
            pressure->value_in[named[n]] = 0;
        }
    }
}

void pressure_restart(Pressure *pressure)
{
    memcpy(pressure->unread, pressure->readers, (pressure->value_count + 1) * sizeof *pressure->unread);
    pressure->now = pressure->peak = pressure->at_entry;
}

int pressure_change(const Pressure *pressure, unsigned index)
{
    int change = pressure->result[index] != 0 && pressure->readers[pressure->result[index]] > 0;
    for (size_t s = 0; s < G_N_ELEMENTS(pressure->sources[index]); s++)
        change -= pressure->sources[index][s] != 0 && pressure->unread[pressure->sources[index][s]] == 1;
    return change;
}

void pressure_issue(Pressure *pressure, unsigned index)
{
    pressure->now += pressure_change(pressure, index);
    pressure->peak = MAX(pressure->peak, pressure->now);
    for (size_t s = 0; s < G_N_ELEMENTS(pressure->sources[index]); s++)
        pressure->unread[pressure->sources[index][s]]--;
}
