/* The INI reader, through a machine's description. */
#include "fuzz/fuzz.h"
#include "vliw/machine.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    VliwMachine machine;
    const bool ok = vliw_machine_read(fuzz_file(data, size), &machine, &error);
    if (fuzz_check(ok, error))
        g_free(vliw_machine_describe(&machine));
    return 0;
}
