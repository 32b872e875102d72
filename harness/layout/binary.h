/* What is read back from a linked executable. */
#pragma once

#include "assembly/assembly.h"
#include "base/error.h"

/* The start of the symbols that are planted in the assembly to be found here. */
#define MARK_PREFIX "cachetrial.at."

typedef struct Binary Binary;

/* An input error if it is not for x86-64 or AArch64. */
Binary *binary_open(const char *path, GError **error);
void binary_free(Binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_free)

Isa binary_isa(const Binary *binary);

/* The size of its executable sections. */
size_t binary_text_bytes(const Binary *binary);

/* Whether those hold the same bytes at the same addresses. */
bool binary_has_same_text(const Binary *binary, const Binary *other);

/* The address of the mark whose name goes on so after MARK_PREFIX; 0 if it is not there. */
guint64 binary_mark(const Binary *binary, const char *format, ...) G_GNUC_PRINTF(2, 3);
