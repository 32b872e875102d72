/* Rigoutsos and Floratos's Teiresias: the maximal patterns of a sequence. A pattern is symbols with wildcards between
 * them, in which any L symbols in a row span at most W positions, and which occurs at least K times. It is maximal if
 * no symbol can be added to it without losing an occurrence. */
#pragma once

#include <glib.h>

enum { MOTIF_MOST_SYMBOLS = 16 };

typedef struct {
    unsigned symbols; /* L, from 2 to MOTIF_MOST_SYMBOLS */
    unsigned span;    /* W, at least L */
    unsigned support; /* K, at least 2 */
    guint64 effort;   /* the search ends early after looking at about so many positions; 0 for no limit */
} MotifRules;

/* One with more than MOTIF_MOST_SYMBOLS is given by its start. */
typedef struct {
    size_t first; /* where it first occurs; its symbols are at first + places[i] */
    unsigned places[MOTIF_MOST_SYMBOLS];
    unsigned length;
    size_t occurrences; /* which may overlap */
} Motif;

/* Motif, those that start with the commonest symbols first. */
GArray *motifs_find(const guint64 *sequence, size_t count, const MotifRules *rules);
