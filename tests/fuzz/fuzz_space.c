/* The CSV reader, and what replay makes of its columns. */
#include "fuzz/fuzz.h"
#include "search/space_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SpaceFile) file = space_file_read(fuzz_file(data, size), NULL, &error);
    fuzz_check(file != NULL, error);
    return 0;
}
