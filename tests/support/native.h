/* C code as the system's compiler builds it: the independent answer to what a piece of source means. */
#pragma once

typedef void (*NativeFunction)(void);

/* Compiles a file, with floating-point operations as written, and loads it until the test program ends. */
void *native_load(const char *path);

/* The function must exist. Cast it to its own type. */
NativeFunction native_function(void *library, const char *name);

typedef enum { TARGET_HOST, TARGET_AARCH64 } Target;

/* Skips the test unless this is another machine that has a cross compiler and an emulator for AArch64. */
void need_emulated_aarch64(void);

/* What a C program prints when it is built for the target, with CACHETRIAL_TEST_CC if that is the host, and run there.
 * It must build and succeed. */
char *native_output(Target target, const char *text, const char *flags);

/* Generated text whose non-temporal stores and fences count themselves in the unsigned longs `streamed_bytes` and
 * `fences`, since falling back to the original loops would pass every comparison. */
char *native_counting_streams(const char *text);
