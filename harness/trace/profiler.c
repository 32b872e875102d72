#include "trace/profiler.h"

#include "trace/follow/follower.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <unistd.h>

/* The file that the program writes its records to. It has no name, and takes memory only where it is written. */
typedef struct {
    int descriptor;
    size_t bytes;
    TraceFile *file;
} Rings;

static void rings_clear(Rings *rings)
{
    if (rings->file)
        munmap(rings->file, rings->bytes);
    if (rings->descriptor >= 0)
        close(rings->descriptor);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rings, rings_clear)

/* They keep to a small part of any limit on addresses or files. */
static unsigned affordable_rings(void)
{
    struct rlimit space = {.rlim_cur = RLIM_INFINITY}, file = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_FSIZE, &file);
    return (unsigned)CLAMP(MIN(space.rlim_cur, file.rlim_cur) / 16 / sizeof(TraceRing), 1, MOST_RINGS);
}

static bool rings_open(Rings *rings, GError **error)
{
    const unsigned count = affordable_rings();
    rings->bytes = sizeof(TraceFile) + count * sizeof(TraceRing);
    rings->descriptor = memfd_create("trace", MFD_CLOEXEC);
    void *memory =
        rings->descriptor < 0 || ftruncate(rings->descriptor, (off_t)rings->bytes) != 0
            ? MAP_FAILED
            : mmap(NULL, rings->bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, rings->descriptor, 0);
    if (memory == MAP_FAILED) {
        fail_step(error, "cannot share memory with the program: %s; raise ulimit -v or -f", g_strerror(errno));
        return false;
    }
    rings->file = memory;
    rings->file->ring_count = count;
    return true;
}

/* For programs that hash or sort by address. Containers may forbid it, and canonical addresses do not need it. */
static bool fix_addresses(G_GNUC_UNUSED const void *data)
{
    personality(ADDR_NO_RANDOMIZE);
    return true;
}

typedef struct {
    ProcessRequest request;
    ProcessResult *result;
    GError *error;
    int has_ended;
} Child;

static void *run_child(void *data)
{
    Child *child = data;
    process_run(&child->request, child->result, &child->error);
    g_atomic_int_set(&child->has_ended, true);
    return NULL;
}

static void note_gaps(const TraceFile *file, const Follower *follower, Progress *progress)
{
    if (file->forks)
        progress_note(progress, "the program forked; only the first process is profiled");
    if (file->lost_threads)
        progress_note(progress, "%u threads are left out, since only %u can be followed at a time", file->lost_threads,
                      file->ring_count);
    if (follower->unknown)
        progress_note(progress, "%" G_GUINT64_FORMAT " SVE gathers and scatters are left out", follower->unknown);
}

static bool follow_run(Follower *follower, ProcessResult *result, GError **error)
{
    const ProfileRequest *request = follower->request;
    const Program *program = request->program;
    g_auto(Rings) rings = {.descriptor = -1};
    if (!rings_open(&rings, error))
        return false;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    words_add(command, request->wrapper);
    g_strv_builder_add(command, follower->traced->executable);
    words_add(command, program ? words_of(program->arguments) : NULL);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *setting = g_strdup_printf(TRACE_FILE_VARIABLE "=/proc/%d/fd/%d", getpid(), rings.descriptor);
    /* Threads that spin while they wait would take the cores from the simulation. */
    Child child = {.request = {.argv = words_of(argv),
                               .directory = program ? program->directory : NULL,
                               .environment = (const char *[]){setting, "OMP_WAIT_POLICY=passive", NULL},
                               .input_path = program ? program->stdin_path : NULL,
                               .timeout_seconds = request->timeout_seconds,
                               .setup = fix_addresses},
                   .result = result};
    GThread *thread = g_thread_new("traced", run_child, &child);
    const WeaveSink sink = follower_sink(follower);
    weave_run(rings.file, &sink, &child.has_ended);
    g_thread_join(thread);
    if (child.error) {
        g_propagate_error(error, child.error);
        return false;
    }
    note_gaps(rings.file, follower, request->progress);
    if (rings.file->used_rings)
        return true;
    g_autofree char *how = process_describe(result);
    return fail_step(error, "the program %s before it could be traced: %s", how, g_strchomp(result->err->str));
}

static bool open_symbols(const ProfileRequest *request, const Traced *traced, CacheProfile *profile, GError **error)
{
    const char *scope = request->program ? request->function : NULL;
    if (request->counts_only && !scope)
        return true;
    if (!(profile->symbols = symbols_open(traced->executable, error)))
        return false;
    return !scope || symbols_has_function(profile->symbols, scope) ||
           fail_input(error, "--function %s: the program has no code of a function of that name; check its spelling",
                      scope);
}

CacheProfile *profiler_run(const ProfileRequest *request, GError **error)
{
    g_autoptr(CacheProfile) profile = cache_profile_new(&request->caches);
    if (request->private_levels)
        profile->private_levels = MIN(request->private_levels, request->caches.levels);
    profile->protocol = request->protocol;
    profile->tells_kinds = !request->counts_only;
    const CoresSettings settings = {request->caches, profile->private_levels, request->protocol, profile->tells_kinds};
    g_autoptr(Cores) cores = cores_new(&settings, error);
    if (!cores)
        return NULL;
    g_autoptr(Traced) traced =
        request->program ? traced_from_program(request->program, request->function != NULL, request->progress, error)
                         : traced_from_kernel(request->kernel, error);
    if (!traced || !open_symbols(request, traced, profile, error))
        return NULL;
    g_autoptr(Follower) follower = follower_new(request, traced, profile->symbols, cores);
    progress_update(request->progress, "tracing", 0);
    if (!follow_run(follower, &profile->run, error))
        return NULL;
    follower_finish(follower, profile);
    progress_update(request->progress, "tracing", 1);
    return g_steal_pointer(&profile);
}
