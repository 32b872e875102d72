/* The two ways in which a step fails. A bug is neither: it is a g_assert. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CT_ERROR (error_quark())

typedef enum {
    ERROR_INPUT,  /* bad usage or input: exit status 2 */
    ERROR_FAILED, /* the system or a step failed: exit status 1, like errors of any other domain */
} ErrorCode;

GQuark error_quark(void);

/* Each sets the error and returns false, so that a caller can `return fail_input(...)`. */
bool fail_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_step(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An input error that reads "path:line: what is wrong; what to do". */
bool fail_at(GError **error, const char *path, unsigned line, const char *format, ...) G_GNUC_PRINTF(4, 5);
