/* The strategies that the registry lists, each defined in the file of its family. */
#pragma once

#include "strategy/strategy.h"

enum { ORDER_STRATEGIES = 6, STREAM_STRATEGIES = 2, LAYOUT_STRATEGIES = 4 };

extern const Strategy order_strategies[ORDER_STRATEGIES];
extern const Strategy tune_paper_strategies[PAPER_SEARCH_COUNT];
extern const Strategy tune_auto_strategy;
extern const Strategy pad_strategy;
extern const Strategy stream_strategies[STREAM_STRATEGIES];
extern const Strategy layout_strategies[LAYOUT_STRATEGIES];
extern const Strategy preload_host_strategy;

/* Fills in a proposal, taking both strings, and returns true. */
bool propose(Proposal *proposal, ProposalKind kind, char *text, char *detail);
