/* manifest.csv: the machine, tools and settings behind a run's numbers, as rows of key,value. */
#pragma once

#include "trial/trial.h"

/* The version of the files in a run's folder. New files and columns leave it alone. */
#define RESULTS_FORMAT 1

typedef struct Manifest Manifest;

/* Describes this program and machine, the toolchain (NULL if nothing is compiled) and the settings. */
Manifest *manifest_new(const Toolchain *toolchain, const TrialSettings *settings, GError **error);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

/* Adds a fact of the caller's, such as the profile. A run resumes only while its binding facts stay the same. */
void manifest_add(Manifest *manifest, const char *key, const char *value, bool is_binding);

/* The keys of its binding facts, with spaces between them. */
char *manifest_binding_keys(const Manifest *manifest);

/* Writes manifest.csv in `folder`, which must exist. If one is there it stays, and a binding fact that differs from it
 * is an input error that names the fact. */
bool manifest_save(const Manifest *manifest, const char *folder, GError **error);
