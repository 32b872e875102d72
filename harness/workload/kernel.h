/* A kernel: a C function bound to sizes and scalars, so that the harness can allocate its arrays and call it. */
#pragma once

#include "nest/nest.h"
#include "toolchain/toolchain.h"

typedef struct {
    const char *path;
    const char *text;     /* the file's contents, or NULL to read path */
    const char *function; /* NULL where the file leaves no choice */
    const char *set;      /* "n=300,alpha=1.5"; may be NULL */
    const char *init;     /* a function of the file that fills the arrays; may be NULL */
    bool reads_openmp;    /* as in ReadRequest */
} KernelRequest;

/* A parameter, or a global that the kernel uses and that is not const. */
typedef struct {
    char *name;
    ValueType type;
    bool is_global;
    bool is_global_pointer; /* it is pointed at an array like a parameter's */
    bool is_array;
    bool is_const;
    bool is_written;        /* may be; true for everything not const where the body was not understood */
    bool has_pivots;        /* a matrix whose diagonal is picked out by a kernel that divides */
    char *value;            /* scalars: a C literal; NULL for a global that keeps its own value */
    size_t elements;        /* arrays: in all */
    size_t origin;          /* arrays: the element that the pointer points at, above 0 if subscripts go negative */
    long lengths[MAX_RANK]; /* arrays: of each dimension but the first, as declared */
} Argument;

typedef struct {
    unsigned argument;  /* of the same name */
    bool is_by_address; /* it is a floating scalar, which the init function sets */
} InitArgument;

typedef struct {
    const Function *function;
    const Toolchain *toolchain;
    GArray *arguments;      /* Argument: the parameters in order, then the globals */
    bool may_index_by_data; /* some use of an array was not understood */
    bool returns_value;
    ValueType return_type;
    char *init;             /* or NULL */
    GArray *init_arguments; /* InitArgument, for each parameter of init */
    bool needs_init;        /* in every process, since it may set up more than the arguments */
    char *assumed;          /* a note on scalars that were not given, or NULL */
    char *settings;         /* the scalars in one canonical spelling: "n=300,alpha=1.5" */
    size_t bytes;           /* of all arrays */
    double operations;      /* floating-point operations in a call; 0 where the body was not understood */
    bool is_counted;        /* false in that case */
    GHashTable *integers;   /* the integers that have a value: name -> long * */
} Kernel;

/* Parses the file and works out the shapes. The toolchain must outlive the kernel. */
Kernel *kernel_load(const KernelRequest *request, const Toolchain *toolchain, GError **error);
void kernel_free(Kernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kernel, kernel_free)

/* Fails unless `text`, read as the file `path`, defines the kernel's function with the same parameters. Whether the
 * rest of it compiles is left to the compiler on trial. */
bool kernel_accepts(const Kernel *kernel, const char *path, const char *text, const Toolchain *toolchain,
                    GError **error);

/* The value of each size of a region for this kernel, as a parameter set; a size that is not known is left free. */
isl_set *kernel_sizes(const Kernel *kernel, const Region *region);
