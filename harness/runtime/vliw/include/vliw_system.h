/* What the C library asks of the simulator, or of the host in a native build. A failure returns -1. */
#pragma once

typedef enum {
    SERVICE_EXIT,      /* (status) */
    SERVICE_ABORT,     /* () */
    SERVICE_ARGUMENTS, /* (buffer, bytes): copies as much of them as fits, each with its NUL; gives their whole size */
    SERVICE_GROW,      /* (bytes): adds zeroed memory to the heap, and gives its address, which is a multiple of 32 */
    SERVICE_OPEN,      /* (path, OpenMode flags): gives a descriptor; 0, 1 and 2 are open from the start */
    SERVICE_CLOSE,     /* (descriptor) */
    SERVICE_READ,      /* (descriptor, buffer, bytes): gives the bytes read */
    SERVICE_WRITE,     /* (descriptor, buffer, bytes) */
    SERVICE_SEEK,      /* (descriptor, offset, whence): gives the new position */
    SERVICE_MEASURE,   /* (1) starts the counts afresh, and (0) stops them */
    SERVICE_REMOVE,    /* (path) */
    SERVICE_FLOATING,  /* (): ends the run, which has come to floating point */
} Service;

#define PROGRAM_NAME "program" /* argv[0] */

typedef enum { OPEN_WRITE = 1, OPEN_CREATE = 2, OPEN_TRUNCATE = 4, OPEN_APPEND = 8 } OpenMode;

int __vliw_system(int service, int first, int second, int third);
