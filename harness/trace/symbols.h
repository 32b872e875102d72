/* What an executable's symbols, debug information and sources say of its addresses. Addresses are the file's: take the
 * load bias from a running program's. It works on any build with -g, traced or not, and is for one thread. */
#pragma once

#include "base/error.h"
#include "trace/variable.h"

typedef struct Symbols Symbols;

Symbols *symbols_open(const char *executable, GError **error);
void symbols_free(Symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

SourcePlace symbols_place(Symbols *symbols, guint64 pc);

/* DataVariable: the globals and statics. Those that are STORAGE_THREAD have an offset in the TLS block as address. */
const GArray *symbols_globals(Symbols *symbols);

/* The variable that a heap block is for. `calls` has an address within each call on the stack (a return address less
 * one), from the allocator's outwards. It passes over library headers and functions that only return the block. Stacks
 * that come to the same place give the same pointer. Its address, bytes and blocks are 0. */
const DataVariable *symbols_allocation(Symbols *symbols, const guint64 *calls, unsigned depth);
