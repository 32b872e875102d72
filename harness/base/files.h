/* Reading users' files, writing ours without ever leaving half of one, and scratch space. */
#pragma once

#include "base/error.h"

#include <stdio.h>

/* A whole file, NUL-terminated; `bytes` may be NULL. An input error if it is unreadable or over `limit_bytes`. */
char *file_read(const char *path, size_t limit_bytes, size_t *bytes, GError **error);

/* Likewise for text as people save it: drops a byte-order mark, decodes UTF-16, and turns CRLF and CR into LF.
 * Refuses binary files. */
char *file_read_text(const char *path, size_t limit_bytes, GError **error);

#define PACKED_SUFFIX ".gz"

/* Likewise, but if there is no such file and there is one with PACKED_SUFFIX, that is unpacked and read. */
char *file_read_packed(const char *path, size_t limit_bytes, GError **error);

/* Writes the text with gzip, to `path` and PACKED_SUFFIX. */
bool file_write_packed(const char *path, const char *text, GError **error);

/* Replaces the file, all or nothing, keeping its permissions; a full disk is an error. `bytes` of -1: up to the NUL.
 * Writes through a symbolic link, and straight into a device or pipe such as /dev/stdout. */
bool file_write(const char *path, const void *data, gssize bytes, GError **error);

/* Likewise, but leaves a file alone that already holds these bytes. */
bool file_update(const char *path, const void *data, size_t bytes, GError **error);

/* A stream for what is too large to hold in memory. The file at `path` stays as it is until file_keep_draft, so closing
 * the stream, or ending in any way, leaves nothing. Devices, pipes and file systems without unnamed files, such as NFS,
 * are written directly. */
FILE *file_draft(const char *path, GError **error);

/* Closes the stream and, if all of it was written, puts it in the file's place. */
bool file_keep_draft(FILE *draft, const char *path, GError **error);

/* Writes every byte to a descriptor, or returns false with errno set. */
bool file_write_all(int descriptor, const void *data, size_t bytes);

/* Fails with "path: cannot VERB: the reason that `code`, an errno, gives; what to do". */
bool fail_file(GError **error, const char *path, const char *verb, int code);

/* The end of an absolute path, from the current folder if it is under that; otherwise all of it. */
const char *path_from_here(const char *path);

/* Creates a folder and its parents, unless they exist. */
bool folder_create(const char *path, GError **error);

/* Removes a file, or a folder with everything in it, as far as it can. Does not follow links. */
void folder_remove(const char *path);

/* This process's private folder under TMPDIR, made on first use. It is removed however the program ends. */
const char *scratch_folder(GError **error);

/* A path in the scratch folder that ends in `name` and that no other call returns. Nothing is created there. */
char *scratch_path(const char *name, GError **error);

/* Writes a new file, such as a source or an executable, under the scratch folder. `bytes` of -1: up to the NUL. */
bool scratch_write(const char *path, const void *data, gssize bytes, GError **error);

/* Whether the path is under the scratch folder. */
bool scratch_holds(const char *path);
