/* What the libFuzzer targets share. Each is a file fuzz_NAME.c, with first inputs in seeds/NAME; see mk/fuzz.mk. */
#pragma once

#include "base/files.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds these bytes until the next call. */
static inline const char *fuzz_file(const void *data, size_t size)
{
    static int descriptor;
    static char *path;
    if (!path) {
        descriptor = memfd_create("input", 0);
        path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    }
    const bool is_written = ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size;
    g_assert_true(is_written);
    return path;
}

/* A parser either succeeds or blames its input. */
static inline bool fuzz_check(bool ok, const GError *error)
{
    g_assert_true(ok ? !error : g_error_matches(error, CT_ERROR, ERROR_INPUT));
    return ok;
}
