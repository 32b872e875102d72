/* What non-temporal stores mean for a band's operands. They change where a value goes, never what it is. */
#pragma once

#include "nest/transform.h"

enum {
    STREAM_LINE_BYTES = 64,
    STREAM_LEAST_BYTES = 4, /* no instruction set streams a lone element that is narrower */
    /* A store that is not aligned leaves a line open in a write-combining buffer, of which a core has few. On Zen 3,
     * four such streams ran at full speed and eight at a quarter of it. */
    STREAM_MAX_OPEN_LINES = 4,
};

/* The operand's bit in Transform.streamed; 0 for one that cannot have any, such as a scalar. */
guint64 streaming_bit(const Band *band, const Operand *operand);
bool streaming_selects(const Band *band, const Transform *transform, const Operand *operand);

/* Whether a local variable can stand for the operand through an iteration, and be stored at its end. */
bool streaming_can_hold(const Band *band, const Transform *transform, const Operand *operand);

/* Whether it is an input that the innermost loop reads in order, and the band's other loops never read again. */
bool streaming_passes_once(const Band *band, const Transform *transform, const Operand *operand);

/* The iterations that fill a line of each streamed operand. */
unsigned streaming_chunk(const Band *band, const Transform *transform);

/* Whether the loops can be written so. The order of dependences is transform_check's matter. */
bool streaming_check(const Band *band, const Transform *transform, const char *path, GError **error);

/* The transformation that changes nothing, and asks nothing of any loop but the innermost. */
Transform streaming_start(const Band *band);

/* Makes a legal transformation without rows or vectors stream the operands in `streamed`: by lines if it can, and then
 * in vectors of `vector_bytes` if it can. */
void streaming_apply(const Band *band, Transform *transform, guint64 streamed, unsigned vector_bytes);

enum { STREAM_MAX_OPTIONS = 3 };

/* The legal ways to add interleaving or prefetch to a transformation that streams, and how many there are. Whether they
 * gain depends on the machine. */
unsigned streaming_options(const Band *band, const Transform *transform, Transform options[STREAM_MAX_OPTIONS]);

/* For people: "z streamed in whole lines; ...". */
void streaming_describe(GString *text, const Band *band, const Transform *transform);
