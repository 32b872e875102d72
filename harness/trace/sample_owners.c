#include "trace/sample_owners.h"

#include "trace/debug/frames.h"
#include "trace/memory_map.h"

#include <string.h>

/* An owner is one of these, or a global, or a call stack that allocates. */
enum { OWNER_OTHER, OWNER_STACK, FIRST_GLOBAL };

/* Nothing lies above the first thread's stack. Another's may have anything there, so only its nearest frames count. */
enum { BELOW_STACK_BYTES = 64 << 10, ABOVE_FIRST_STACK_BYTES = 1 << 30, ABOVE_OTHER_STACK_BYTES = 64 << 10 };

#ifdef __aarch64__
enum { CALL_PUSHES_BYTES = 0 };
#else
enum { CALL_PUSHES_BYTES = 8 };
#endif

typedef struct {
    CallStack stack;
    guint32 owner;
    guint64 address, bytes, blocks; /* as in a DataVariable */
} Allocator;

typedef struct {
    guint64 nanoseconds;
    MemoryBlock block; /* which is freed if its variable is OWNER_OTHER */
} HeapChange;

typedef struct {
    guint64 owner, pc;                                             /* in the executable's file; 0 for other code */
    guint64 is_near_frame, from_stack_pointer, from_frame_pointer; /* the last two may be below 0 */
    SampleCounts counts;
} Tally;

struct SampleOwners {
    HeapLog *log;
    SampleProfile *profile;
    const GArray *globals;
    bool has_mapped_globals;
    MemoryMap *map;
    GArray *changes;       /* HeapChange, not yet made */
    GPtrArray *allocators; /* their owners follow the globals' */
    GHashTable *by_stack;  /* a set of Allocators */
    GHashTable *tallies;   /* a set of them */
};

static guint hash_words(const guint64 *words, size_t count)
{
    guint64 hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = (hash + words[i]) * 0x9E3779B97F4A7C15;
    return (guint)(hash >> 32);
}

static guint hash_stack(const void *stack)
{
    return hash_words(((const CallStack *)stack)->calls, HEAP_LOG_CALLS);
}

static gboolean is_same_stack(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(CallStack)) == 0;
}

static guint hash_tally(const void *tally)
{
    return hash_words(tally, offsetof(Tally, counts) / sizeof(guint64));
}

static gboolean is_same_tally(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(Tally, counts)) == 0;
}

SampleOwners *sample_owners_new(HeapLog *log, SampleProfile *profile)
{
    SampleOwners *owners = g_new(SampleOwners, 1);
    *owners = (SampleOwners){.log = log,
                             .profile = profile,
                             .globals = symbols_globals(profile->symbols),
                             .map = memory_map_new(),
                             .changes = g_array_new(false, false, sizeof(HeapChange)),
                             .allocators = g_ptr_array_new_with_free_func(g_free),
                             .by_stack = g_hash_table_new(hash_stack, is_same_stack),
                             .tallies = g_hash_table_new_full(hash_tally, is_same_tally, g_free, NULL)};
    return owners;
}

void sample_owners_free(SampleOwners *owners)
{
    if (!owners)
        return;
    memory_map_free(owners->map);
    g_array_unref(owners->changes);
    g_ptr_array_unref(owners->allocators);
    g_hash_table_unref(owners->by_stack);
    g_hash_table_unref(owners->tallies);
    g_free(owners);
}

static void map_globals(SampleOwners *owners)
{
    for (unsigned i = 0; i < owners->globals->len; i++) {
        const DataVariable *global = &g_array_index(owners->globals, DataVariable, i);
        if (global->storage == STORAGE_GLOBAL)
            memory_map_add(owners->map,
                           (MemoryBlock){global->address + owners->log->bias, global->bytes, FIRST_GLOBAL + i});
    }
    owners->has_mapped_globals = true;
}

static guint32 owner_of_block(SampleOwners *owners, const HeapRecord *record)
{
    Allocator *allocator = g_hash_table_lookup(owners->by_stack, &record->stack);
    if (!allocator) {
        allocator = g_new(Allocator, 1);
        *allocator =
            (Allocator){.stack = record->stack, .owner = FIRST_GLOBAL + owners->globals->len + owners->allocators->len};
        g_ptr_array_add(owners->allocators, allocator);
        g_hash_table_add(owners->by_stack, allocator);
    }
    allocator->blocks++;
    if (record->bytes > allocator->bytes) {
        allocator->address = record->block;
        allocator->bytes = record->bytes;
    }
    return allocator->owner;
}

static void read_log(SampleOwners *owners)
{
    HeapLog *log = owners->log;
    const guint64 written = __atomic_load_n(&log->written, __ATOMIC_ACQUIRE);
    for (guint64 i = log->read; i < MIN(written, log->read + HEAP_LOG_RECORDS); i++) {
        const HeapRecord *record = &log->records[i % HEAP_LOG_RECORDS];
        const guint32 owner = record->stack.depth ? owner_of_block(owners, record) : OWNER_OTHER;
        const HeapChange change = {record->nanoseconds, {record->block, record->bytes, owner}};
        g_array_append_val(owners->changes, change);
    }
    __atomic_store_n(&log->read, written, __ATOMIC_RELEASE);
}

/* Makes the changes from `next` on that are due by then, and returns the first that is not. */
static unsigned change_heap(SampleOwners *owners, unsigned next, guint64 nanoseconds)
{
    for (; next < owners->changes->len; next++) {
        const HeapChange *change = &g_array_index(owners->changes, HeapChange, next);
        if (change->nanoseconds > nanoseconds)
            break;
        if (change->block.variable == OWNER_OTHER)
            memory_map_remove(owners->map, change->block.start);
        else
            memory_map_add(owners->map, change->block);
    }
    return next;
}

static guint32 owner_of_sample(SampleOwners *owners, const Sample *sample)
{
    const guint32 owner = memory_map_find(owners->map, sample->address).variable;
    const guint64 above = sample->thread == sample->process ? ABOVE_FIRST_STACK_BYTES : ABOVE_OTHER_STACK_BYTES;
    const bool is_on_stack = sample->address + BELOW_STACK_BYTES - sample->stack_pointer < BELOW_STACK_BYTES + above;
    return owner == OWNER_OTHER && is_on_stack ? OWNER_STACK : owner;
}

/* What memset and its like do goes to the line that called them. */
static guint64 pc_of_sample(const HeapLog *log, const Sample *sample)
{
    const guint64 candidates[] = {sample->instruction, sample->return_address - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (log->code <= candidates[i] && candidates[i] < log->code_end)
            return candidates[i] - log->bias;
    return 0;
}

static void place_in_frame(Tally *key, const Sample *sample, bool is_in_callee)
{
    const guint64 stack_pointer = sample->stack_pointer + (is_in_callee ? CALL_PUSHES_BYTES : 0);
    if (sample->address + RED_ZONE_BYTES - stack_pointer >= ABOVE_FIRST_STACK_BYTES)
        return;
    key->is_near_frame = true;
    key->from_stack_pointer = sample->address - stack_pointer;
    /* Optimised code mostly keeps other things in that register. */
    if (sample->frame_pointer - stack_pointer < ABOVE_FIRST_STACK_BYTES)
        key->from_frame_pointer = sample->address - sample->frame_pointer;
}

static void count_sample(SampleOwners *owners, const Sample *sample)
{
    const HeapLog *log = owners->log;
    if (log->process && sample->process != log->process) {
        owners->profile->elsewhere++;
        return;
    }
    if (log->own_start <= sample->address && sample->address < log->own_end)
        return;
    Tally key = {.owner = owner_of_sample(owners, sample), .pc = pc_of_sample(log, sample)};
    if (key.owner < FIRST_GLOBAL && key.pc)
        place_in_frame(&key, sample, key.pc + log->bias != sample->instruction);
    Tally *tally = g_hash_table_lookup(owners->tallies, &key);
    if (!tally)
        g_hash_table_add(owners->tallies, tally = g_memdup2(&key, sizeof key));
    sample_counts_add(&tally->counts,
                      &(SampleCounts){1, sample->events, sample->latency_cycles > 0, sample->latency_cycles});
}

static int earliest_first(const void *left, const void *right)
{
    const guint64 a = ((const Sample *)left)->nanoseconds, b = ((const Sample *)right)->nanoseconds;
    return (a > b) - (a < b);
}

void sample_owners_take(SampleOwners *owners, GArray *samples, guint64 nanoseconds)
{
    if (!owners->has_mapped_globals && __atomic_load_n(&owners->log->is_described, __ATOMIC_ACQUIRE))
        map_globals(owners);
    if (!owners->has_mapped_globals && nanoseconds != G_MAXUINT64)
        return; /* the program is still being loaded */
    read_log(owners);
    g_array_sort(samples, earliest_first);
    unsigned taken = 0, changed = 0;
    for (; taken < samples->len && g_array_index(samples, Sample, taken).nanoseconds < nanoseconds; taken++) {
        const Sample *sample = &g_array_index(samples, Sample, taken);
        changed = change_heap(owners, changed, sample->nanoseconds);
        count_sample(owners, sample);
    }
    g_array_remove_range(samples, 0, taken);
    g_array_remove_range(owners->changes, 0, change_heap(owners, changed, nanoseconds));
}

static const DataVariable *allocated_variable(const SampleOwners *owners, const Allocator *allocator)
{
    guint64 calls[HEAP_LOG_CALLS];
    const unsigned depth = (unsigned)MIN(allocator->stack.depth, HEAP_LOG_CALLS);
    for (unsigned i = 0; i < depth; i++)
        calls[i] = allocator->stack.calls[i] - 1 - owners->log->bias;
    return symbols_allocation(owners->profile->symbols, calls, depth);
}

/* For each owner. Several stacks may come to one variable. */
static GPtrArray *name_owners(const SampleOwners *owners)
{
    static DataVariable unnamed[] = {
        [OWNER_OTHER] = {.name = "(other)", .storage = STORAGE_OTHER, .place.function = ""},
        [OWNER_STACK] = {.name = "(stack)", .storage = STORAGE_OTHER, .place.function = ""},
    };
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(unnamed); i++)
        g_ptr_array_add(names, &unnamed[i]);
    for (unsigned i = 0; i < owners->globals->len; i++)
        g_ptr_array_add(names, &g_array_index(owners->globals, DataVariable, i));
    for (unsigned i = 0; i < owners->allocators->len; i++)
        g_ptr_array_add(names, GSIZE_TO_POINTER((gsize)allocated_variable(owners, owners->allocators->pdata[i])));
    return names;
}

static void add_blocks(DataVariable *variable, const Allocator *allocator)
{
    variable->blocks += allocator->blocks;
    if (allocator->bytes > variable->bytes) {
        variable->address = allocator->address;
        variable->bytes = allocator->bytes;
    }
}

/* An array or structure in the frame of the function that was running, or NULL. */
static const DataVariable *frame_variable(Symbols *symbols, const Tally *tally)
{
    const GArray *locals = tally->is_near_frame ? symbols_frame(symbols, tally->pc) : NULL;
    for (unsigned i = locals ? locals->len : 0; i-- > 0;) {
        const FrameVariable *local = &g_array_index(locals, FrameVariable, i);
        const guint64 from_base = local->is_by_frame_pointer ? tally->from_frame_pointer : tally->from_stack_pointer;
        if (from_base - (guint64)local->offset < local->variable->bytes)
            return local->variable;
    }
    return NULL;
}

void sample_owners_finish(SampleOwners *owners)
{
    SampleProfile *profile = owners->profile;
    g_autoptr(GPtrArray) names = name_owners(owners);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* one more than each DataVariable's index */
    GHashTableIter tallies;
    g_hash_table_iter_init(&tallies, owners->tallies);
    for (Tally *tally; g_hash_table_iter_next(&tallies, (void **)&tally, NULL);) {
        const DataVariable *local = frame_variable(profile->symbols, tally);
        DataVariable *data = local ? GSIZE_TO_POINTER((gsize)local) : names->pdata[tally->owner];
        if (!g_hash_table_contains(numbers, data)) {
            g_array_append_vals(profile->variables, &(SampledVariable){.data = *data}, 1);
            g_hash_table_insert(numbers, data, GUINT_TO_POINTER(profile->variables->len));
        }
        const SampledUse use = {GPOINTER_TO_UINT(g_hash_table_lookup(numbers, data)) - 1,
                                tally->pc ? symbols_place(profile->symbols, tally->pc)
                                          : (SourcePlace){.function = "(libraries)"},
                                tally->counts};
        g_array_append_val(profile->uses, use);
    }
    for (unsigned i = 0; i < owners->allocators->len; i++) {
        const Allocator *allocator = owners->allocators->pdata[i];
        const unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, names->pdata[allocator->owner]));
        if (number)
            add_blocks(&g_array_index(profile->variables, SampledVariable, number - 1).data, allocator);
    }
}
