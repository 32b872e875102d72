/* The files of the LLVM that this program has loaded, which move with it in a bundle. Each path is NULL unless the file
 * lies beside the library, as in LLVM's own releases. */
#pragma once

char *llvm_own_clang(void);

/* The folder whose include/ holds stddef.h and the like. */
char *llvm_own_resources(void);
