#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "platform/machine.h"

int command_doctor(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(Options) options = {0};
    const Usage usage = {.summary = "Shows what this machine can measure.", .shared = OPTION_CPU};
    if (!options_parse(&usage, argc, argv, &options, &error))
        return output_error(error);
    g_autoptr(Machine) machine = machine_describe(options.cpu, &error);
    if (!machine)
        return output_error(error);
    output_print("%s, caches %s\n", machine->cpu_model, machine->caches);
    return STATUS_DONE;
}
