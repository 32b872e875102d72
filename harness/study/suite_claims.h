/* A suite's [claim NAME] sections. */
#pragma once

#include "base/entries.h"
#include "study/suite.h"

bool section_is_claim(const char *section);

/* Adds the claims among the entries to a suite that is otherwise read, and checks their rules against it. */
bool suite_read_claims(Suite *suite, const GArray *entries, GError **error);

void claim_clear(void *claim);
