#include "vliw/listing.h"

static void append_bundle(GString *text, const Image *image, const Bundle *bundle)
{
    const Operation *first = &image->operations[bundle->first];
    for (unsigned i = 0; i < bundle->count; i++) {
        g_string_append(text, i > 0 ? " | " : "  ");
        operation_print(&first[i], text);
    }
    for (const Operation *access = first; access < first + bundle->count; access++) {
        if (access->is_spill) {
            g_string_append(text, "  ; spill");
        } else if (opcode_unit(access->opcode) == UNIT_MEMORY && access->line > 0) {
            g_autofree char *name = g_path_get_basename(image->files[access->file]);
            g_string_append_printf(text, "  ; %s:%u", name, access->line);
        }
    }
    g_string_append_c(text, '\n');
}

void listing_append(GString *text, const Image *image, uint32_t function, const Simulation *simulation)
{
    const ImageFunction *listed = &image->functions[function];
    for (uint32_t b = listed->first_bundle; b < listed->first_bundle + listed->bundle_count; b++) {
        g_string_append_printf(text, "%s@%-6u", image->bundles[b].starts_region && b > listed->first_bundle ? "\n" : "",
                               b);
        if (simulation)
            g_string_append_printf(text, "%10" G_GUINT64_FORMAT "x", simulation->executions[b]);
        append_bundle(text, image, &image->bundles[b]);
    }
}
