/* The manifest's facts about the software, other than the compiler, that decides simulated counts. */
#pragma once

#include "trial/manifest.h"

/* A manifest that has this fact has them all, and its run is sealed. */
#define FIRST_SOFTWARE_FACT "libc"

/* Adds libc, library_path, packages, sources, llvm and valgrind. None binds the run. `suites` are Suite. */
void software_record(Manifest *manifest, const GPtrArray *suites);
