/* Whether vector code can express a band under a register tile. Dependences are transform_check's matter. */
#pragma once

#include "nest/transform.h"

bool vector_form_check(const Band *band, const Transform *transform, const char *path, GError **error);

/* The calls that vectors can do as a whole. */
typedef enum { CALL_BY_LANE, CALL_MAGNITUDE, CALL_LEAST, CALL_GREATEST, CALL_ROOT } CallForm;

CallForm call_form(const Expression *call);

bool expression_compares(const Expression *expression);
bool expression_is_logical(const Expression *expression); /* &&, || or ! */
