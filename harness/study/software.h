/* The manifest's facts about the software, other than the compiler, that decides simulated counts. */
#pragma once

#include "trial/manifest.h"

/* Adds libc, library_path, packages, sources, llvm and valgrind. None binds the run. `suites` are Suite. */
void software_record(Manifest *manifest, const GPtrArray *suites);
