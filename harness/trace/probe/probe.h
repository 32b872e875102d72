/* Probes: what is put into the compiler's assembly so that it writes a record (runtime/trace_protocol.h) for each
 * access. They change no register, flag or byte of the stack that the program could see. */
#pragma once

#include "assembly/assembly.h"
#include "base/error.h"
#include "cache/access.h"

/* What a record's value means. In brackets are the SITE_ARGUMENTs that precede it. */
typedef enum {
    SITE_ACCESS,   /* an address */
    SITE_ARGUMENT, /* of the next record */
    SITE_CALL,     /* where the return address goes; a write there, unless the site has no bytes */
    SITE_JUMP,     /* to another function: where the return address is */
    SITE_RETURNED, /* the stack pointer, once a call is over */
    SITE_FRAME,    /* (the frame pointer) the stack pointer, once a function has made room for its variables */
    SITE_GROWTH,   /* (the stack pointer before) the stack pointer, after what may be an alloca */
    SITE_LANE,     /* (a mask, once for all the lanes) the address of a gather's next element */
    SITE_MASKED,   /* (a mask) the address of a vector */
    SITE_RUN,      /* (how many elements) their address */
    SITE_COPY,     /* (to, from) how many elements */
    SITE_UNKNOWN,  /* nothing: an access whose address cannot be worked out */
    SITE_EVENT,    /* never a probe's: one of the runtime's own */
} SiteKind;

/* A section that is not loaded lists the probes. Like debug information, it may refer to code that the linker drops. */
#define PROBE_SECTION ".debug_cachetrial"

/* Probes are assembled with a tag of 0, which is filled in after linking. */
typedef struct __attribute__((packed)) {
    guint64 tag_end; /* the address after the tag's four bytes */
    guint8 kind;     /* SiteKind */
    guint8 type;     /* AccessType */
    guint8 bytes;    /* of the access, or of an element */
    guint8 lanes;    /* SITE_MASKED */
} ProbeEntry;

/* The text with probes. Returns are followed only if `follows_returns`, since that takes more records. */
char *probe_insert(const char *text, Isa isa, bool follows_returns, GError **error);
