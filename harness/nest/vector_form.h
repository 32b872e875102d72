/* Whether vector code can express a band under a register tile. Dependences are transform_check's matter. */
#pragma once

#include "nest/transform.h"

bool vector_form_check(const Band *band, const Transform *transform, const char *path, GError **error);
