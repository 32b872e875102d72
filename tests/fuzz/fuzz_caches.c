#include "fuzz/fuzz.h"
#include "platform/topology.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    Caches caches, again;
    const bool ok = caches_parse(text, &caches, &error);
    if (!fuzz_check(ok, error))
        return 0;
    g_autofree char *printed = caches_format(&caches);
    g_assert_true(caches_parse(printed, &again, NULL));
    g_assert_true(memcmp(caches.data, again.data, sizeof caches.data) == 0);
    return 0;
}
