/* Checks an image against a machine. It shares no analysis with the compiler, and trusts only Operation.order.
 *
 * Resources: a bundle's width and units, the registers, and where branches lead. Dependences, within each region:
 * through registers; through memory, where two addresses are the same value plus constants; and past branches, over
 * which nothing may move that faults, stores, or writes what the target reads. Reading a result early breaks no rule,
 * since the machine waits. Accesses through unrelated pointers are left to the simulator, which would go wrong. */
#pragma once

#include "vliw/code.h"
#include "vliw/machine.h"

/* The error names the first broken rule, with its function, bundle and operations. */
bool vliw_check(const Image *image, const VliwMachine *machine, GError **error);
