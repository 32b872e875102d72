#include "model/tile_space.h"

enum { TILED_LOOPS = 2 };

bool tile_space_of(const Band *band, const char *path, Transform *common, GError **error)
{
    if (band->loops < TILED_LOOPS)
        return fail_at(error, path, band_statement(band, 0)->line,
                       "tiles and unroll-and-jam need two loops nested perfectly");
    *common = transform_identity();
    common->jam = TILE_SPACE_UNROLLS;
    for (unsigned loop = band->loops - TILED_LOOPS; loop < band->loops; loop++)
        common->tiles[loop] = 1;
    for (; common->outside + TILED_LOOPS < band->loops; common->jam_loop = ++common->outside)
        if (transform_check(common, band, path, NULL))
            return true;
    return transform_check(common, band, path, error);
}

Transform tile_space_point(const Transform *common, unsigned tile, unsigned unroll)
{
    Transform point = *common;
    point.jam = unroll;
    for (unsigned loop = 0; loop < MAX_DEPTH; loop++)
        point.tiles[loop] = common->tiles[loop] > 0 ? tile : 0;
    return point;
}
