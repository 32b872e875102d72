/* From a profile to a layout: hot functions together, their blocks along the hot paths, and the rest out of the way. */
#pragma once

#include "layout/placement.h"
#include "layout/profile.h"

/* The choices that no model settles, and so are raced. */
typedef struct {
    const char *summary;
    bool orders_blocks;
    unsigned copy_bytes;         /* the most code that is copied to save a hot jump */
    unsigned loop_alignment;     /* hot loops span as few blocks of 2^this bytes as they can */
    unsigned target_alignment;   /* of hot blocks that are only jumped to */
    unsigned function_alignment; /* the least for hot functions */
} Style;

/* The likeliest to win comes first. */
extern const Style STYLES[];
extern const unsigned STYLE_COUNT;

/* Only functions that ran are moved. Threads may call this at the same time. */
Layout *plan_layout(const Code *code, const Profile *profile, const Style *style);
