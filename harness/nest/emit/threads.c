#include "nest/emit/threads.h"

#include "nest/emit/loops.h"
#include "nest/emit/print.h"
#include "nest/outline.h"

/* Where iterations differ in length, each thread takes several shares from all over the loop. */
enum { UNEVEN_SHARES = 4 };

/* So that threads' scratch memory shares no cache line, whatever its type. */
enum { BUFFER_UNIT = 128 };

static const char THREAD_KEY[] = "thread";

bool open_threads(Writer *writer, const Band *band, const Transform *transform)
{
    const unsigned depth = band->depth + transform->parallel_loop;
    g_auto(Range) range = {0};
    if (!bounds_open_range(writer, band->statements, depth, &range))
        return false;
    const char *stem = bounds_stem(writer, band->statements, depth);
    const Point low = bounds_point(writer, range.begin, stem, "_low");
    const Point high = bounds_point(writer, range.end, stem, "_high");
    const unsigned threads = transform->threads, step = transform_step(transform, transform->parallel_loop);
    const unsigned round = step * threads * (outline_of(band, transform, NULL) == OUTLINE_BOX ? 1 : UNEVEN_SHARES);
    const Polynomial padded = point_distance(low, point_plus(high, (long)round - 1));
    const char *share = writer_name(writer, stem, "_share");
    writer_line(writer, "const long %s = (%s) / %u * %u;", share, print_polynomial(writer, &padded), round, step);

    const char *thread = writer_name(writer, "thread", "");
    writer_share(writer, THREAD_KEY, thread);
    writer_line(writer, "#ifdef _OPENMP");
    writer_line(writer, "#pragma omp parallel for num_threads(%u)", threads);
    writer_line(writer, "#endif");
    writer_open(writer, writer_format(writer, "for (long %s = 0; %s < %u; %s++)", thread, thread, threads, thread));
    const Sweep sweep = {.stem = writer_format(writer, "%s_part", stem),
                         .begin = writer_format(writer, "%s + %s * %s", print_point(writer, low), thread, share),
                         .end = print_point(writer, high),
                         .length = share,
                         .step = writer_format(writer, "%u * %s", threads, share)};
    writer->windows[depth] = open_sweep(writer, &sweep);
    bounds_assume_within(writer, &writer->windows[depth], &range);
    return true;
}

const char *thread_buffer(Writer *writer, const Transform *transform, const char *stem, const char *type,
                          const char *elements)
{
    const char *name = writer_region_name(writer, stem, transform->threads > 1 ? "_panels" : "_panel");
    if (transform->threads <= 1) {
        writer_add_buffer(writer, name, type, elements);
        return name;
    }
    writer_add_buffer(writer, name, type,
                      writer_format(writer, "%u * (%s + %d)", transform->threads, elements, BUFFER_UNIT));
    const char *own = writer_name(writer, stem, "_panel");
    writer_line(writer, "%s *const %s = %s + %s * (((long)(%s) / %d + 1) * %d);", type, own, name,
                (const char *)g_hash_table_lookup(writer->shared, THREAD_KEY), elements, BUFFER_UNIT, BUFFER_UNIT);
    return own;
}
