#include "layout/genome.h"

#include "assembly/isa.h"

typedef struct {
    unsigned placement, block;
} Site;

Layout *genome_layout(const Genome *genome, const GArray *genes)
{
    const Code *code = genome->code;
    Layout *layout = layout_new(code);
    for (unsigned r = 0; r < code->routine_count; r++)
        if (!code->routines[r].function->fixed)
            layout_add(layout, &code->routines[r]);
    const unsigned granule = isa_granule(code->isa);
    for (unsigned i = 0; genes && i < genes->len; i++) {
        const Gene gene = g_array_index(genes, Gene, i);
        const Site site = g_array_index(genome->sites, Site, gene.site);
        Placement *placement = &g_array_index(layout->placements, Placement, site.placement);
        if (!placement->steps) {
            placement->steps =
                asm_steps_as_compiled(&code->units[placement->unit].assembly->functions[placement->function]);
            placement->hot_count = placement->steps->len;
        }
        g_array_index(placement->steps, AsmStep, site.block).padding_bytes +=
            (gene.bytes + granule - 1) / granule * granule;
    }
    return layout;
}

Genome genome_new(const Code *code)
{
    Genome genome = {code, g_array_new(false, false, sizeof(Site)), NULL};
    g_autoptr(Layout) plain = genome_layout(&genome, NULL);
    for (unsigned i = 0; i < plain->placements->len; i++) {
        const Placement *placement = &g_array_index(plain->placements, Placement, i);
        const Assembly *assembly = code->units[placement->unit].assembly;
        const AsmFunction *function = &assembly->functions[placement->function];
        for (unsigned b = 0; b < function->block_count; b++)
            if (block_is_site(&function->blocks[b], assembly))
                g_array_append_vals(genome.sites, &(Site){i, b}, 1);
    }
    genome.patcher = genome.sites->len > 0 ? patcher_new(code, plain) : NULL;
    return genome;
}

void genome_clear(Genome *genome)
{
    g_clear_pointer(&genome->sites, g_array_unref);
    g_clear_pointer(&genome->patcher, patcher_free);
}
