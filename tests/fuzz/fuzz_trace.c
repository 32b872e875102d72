#include "cache/trace.h"
#include "fuzz/fuzz.h"

static void check_accesses(G_GNUC_UNUSED void *data, const MemoryAccess *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_assert_true(accesses[i].bytes > 0 && accesses[i].address + (accesses[i].bytes - 1) >= accesses[i].address);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const TraceRequest request = {.path = fuzz_file(data, size), .skips_bad_lines = size % 2};
    g_autoptr(GError) error = NULL;
    const bool ok = trace_read(&request, check_accesses, NULL, &error);
    fuzz_check(ok, error);
    return 0;
}
