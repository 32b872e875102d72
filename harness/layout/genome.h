/* What the genetic algorithm's genes mean for some code: dead padding after a jump or a return. */
#pragma once

#include "layout/evolve.h"
#include "layout/patch.h"

typedef struct {
    const Code *code;
    GArray *sites;
    Patcher *patcher; /* for the layouts of genome_layout */
} Genome;

/* It has no patcher if the code has no sites. */
Genome genome_new(const Code *code);
void genome_clear(Genome *genome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Genome, genome_clear)

/* Every function in its order, with that padding. Genes for one site add up. `genes` may be NULL. */
Layout *genome_layout(const Genome *genome, const GArray *genes);
