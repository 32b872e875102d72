#include "trace/probe/wrappers.h"

#include "trace/elf_symbols.h"

#include <fcntl.h>
#include <unistd.h>

/* A name that ends in * is the start of several. A macro's arguments call the function's a, b and c. */
static const struct {
    const char *macro, *arguments, *names;
} WRAPPERS[] = {
    {"ALLOCATES", ", a", "malloc valloc pvalloc _Znwm _Znam _ZnwmSt11align_val_t* _ZnamSt11align_val_t*"},
    {"ALLOCATES", ", a", "_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t"},
    {"ALLOCATES", ", b", "aligned_alloc memalign"},
    {"ALLOCATES_INTO", "", "posix_memalign"},
    {"CLEARS", "", "calloc"},
    {"REALLOCATES", ", b", "realloc"},
    {"REALLOCATES", ", b * c", "reallocarray"},
    {"MAPS", "", "mmap mmap64"},
    {"FREES", "", "free munmap _ZdlPv* _ZdaPv*"},
    {"COPIES", "", "memcpy memmove mempcpy __memcpy_chk __memmove_chk __mempcpy_chk"},
    {"FILLS", ", c", "memset __memset_chk"},
    {"FILLS", ", b", "bzero explicit_bzero"},
    {"COMPARES", "", "memcmp bcmp"},
    {"MEASURES", "", "strlen"},
    {"LOCKS", "",
     "pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_spin_lock pthread_spin_unlock"},
    {"LOCKS", "", "pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_rwlock_unlock omp_set_lock omp_unset_lock"},
    {"SIZES_BARRIER", "", "pthread_barrier_init"},
    {"WAITS_AT_BARRIER", "", "pthread_barrier_wait"},
    {"NAPS", "", "sleep usleep nanosleep clock_nanosleep"},
    {"FORKS_GNU_TEAM", "", "GOMP_parallel GOMP_parallel_sections GOMP_parallel_loop_*"},
    {"FORKS_LLVM_TEAM", "", "__kmpc_fork_call"},
    {"WAITS_FOR_TEAM", "", "GOMP_barrier GOMP_loop_end GOMP_sections_end __kmpc_barrier"},
    {"SETS_HANDLER", "", "signal __sysv_signal"},
    {"SETS_ACTION", "", "sigaction"},
    {"JUMPS", "", "longjmp _longjmp siglongjmp __longjmp_chk"},
};

static const char *const HEAP_MACROS[] = {"ALLOCATES", "ALLOCATES_INTO", "CLEARS", "REALLOCATES",
                                          "MAPS",      "FREES",          NULL};

static void add_undefined(const char *name, const GElf_Sym *symbol, void *names)
{
    if (symbol->st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol->st_info) == STB_GLOBAL)
        g_ptr_array_add(names, g_strdup(name));
}

static int by_name(const void *a, const void *b)
{
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

/* Sorted, with repeats. */
static GPtrArray *undefined_names(const char *const *objects)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    elf_version(EV_CURRENT);
    for (; *objects; objects++) {
        const int descriptor = open(*objects, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            continue;
        Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
        elf_for_symbols(elf, add_undefined, names);
        elf_end(elf);
        close(descriptor);
    }
    g_ptr_array_sort(names, by_name);
    return names;
}

void wrappers_choose(const char *const *objects, bool is_heap_only, GString *runtime, GStrvBuilder *flags)
{
    g_autoptr(GPtrArray) names = undefined_names(objects);
    for (size_t w = 0; w < G_N_ELEMENTS(WRAPPERS); w++) {
        if (is_heap_only && !g_strv_contains(HEAP_MACROS, WRAPPERS[w].macro))
            continue;
        g_auto(GStrv) patterns = g_strsplit(WRAPPERS[w].names, " ", -1);
        for (GStrv pattern = patterns; *pattern; pattern++) {
            for (unsigned i = 0; i < names->len; i++) {
                const char *name = names->pdata[i];
                if (name[0] != **pattern || (i && g_str_equal(name, names->pdata[i - 1])) ||
                    !g_pattern_match_simple(*pattern, name))
                    continue;
                g_string_append_printf(runtime, "%s(%s%s)\n", WRAPPERS[w].macro, name, WRAPPERS[w].arguments);
                g_autofree char *flag = g_strconcat("-Wl,--wrap=", name, NULL);
                g_strv_builder_add(flags, flag);
            }
        }
    }
}
