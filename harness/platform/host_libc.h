/* The C library that this machine's programs run on. It is not ours, when we run from a bundle. */
#pragma once

/* "glibc 2.36". Each is empty if it cannot be told. */
char *host_libc_version(void);
char *host_libc_folder(void);
