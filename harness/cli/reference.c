#include "study/compare/reference.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"

int command_reference(int argc, char **argv)
{
    const Usage usage = {
        .operands = "results/RUN [results/REPEAT...]",
        .summary =
            "Stores a finished run as results/reference/PROFILE, for `verify` to hold others to. Its repeats on the\n"
            "same machine give the variation that timed figures are allowed.",
        .examples = "Examples:\n  cachetrial reference results/first results/second results/third",
        .shared = OPTION_OUT,
        .reworded = {{OPTION_OUT, "The folder that holds results/ (default: this one)"}},
    };
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    if (!options_parse(&usage, argc, argv, &options, &error))
        return output_error(error);
    if (options.operand_count == 0) {
        fail_input(&error, "no run given; try `cachetrial reference results/RUN results/REPEAT`");
        return output_error(error);
    }
    g_autoptr(GPtrArray) runs = runs_open(options.operands, output_progress(), &error);
    Stored stored;
    if (!runs || !reference_store(runs, options.out, &stored, &error))
        return output_error(error);
    g_autofree char *folder = stored.folder, *size = units_bytes((double)stored.bytes);
    output_print("Stored %s in %s. ", size, folder);
    if (runs->len > 1)
        output_print("Its variation is from %u runs.\n", runs->len);
    else if (stored.has_variation)
        output_print("With no repeat, its speedups may vary as the standard reference's did.\n");
    else
        output_print("With no repeat it has no variation, so `verify` will hold no timed figure to it.\n");
    return STATUS_DONE;
}
