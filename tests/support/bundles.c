#include "support/bundles.h"

static void add(Image *image, Operation operation)
{
    image->operations[image->operation_count++] = operation;
    image->bundles[image->bundle_count].count++;
}

static void end_bundle(Image *image, bool ends_region)
{
    if (image->bundles[image->bundle_count].count > 0)
        image->bundle_count++;
    image->bundles[image->bundle_count] = (Bundle){.first = image->operation_count, .starts_region = ends_region};
}

Image *image_of(const Operation *list, size_t count)
{
    Image *image = g_new(Image, 1);
    *image = (Image){.operations = g_new0(Operation, count + 2),
                     .bundles = g_new0(Bundle, count + 3),
                     .functions = g_new0(ImageFunction, 1),
                     .sites = g_new0(Site, count),
                     .function_count = 1,
                     .site_count = (uint32_t)count,
                     .files = g_strsplit("f.c", " ", -1),
                     .entry = 1,
                     .data_end = DATA_ADDRESS + BUNDLES_DATA_BYTES};
    end_bundle(image, true);
    add(image, (Operation){.opcode = OP_TRAP});
    end_bundle(image, true);
    for (uint32_t i = 0; i < count; i++) {
        Operation operation = list[i];
        operation.site = i;
        operation.line = i + 1;
        operation.order = operation.order ? operation.order : i + 1;
        if (operation.opcode < OPCODE_COUNT)
            add(image, operation);
        else
            end_bundle(image, operation.opcode > OPCODE_COUNT);
    }
    end_bundle(image, true);
    add(image, (Operation){.opcode = OP_SYSTEM, .result = REGISTER_ARGUMENT});
    image->functions[0] = (ImageFunction){.name = g_strdup("f"), .bundle_count = ++image->bundle_count};
    return image;
}
