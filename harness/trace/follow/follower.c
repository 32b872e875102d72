#include "trace/follow/follower.h"

#include <inttypes.h>
#include <string.h>

static const SiteSlot NO_SLOT = {.variable = G_MAXUINT32};

static bool has_scope(const Follower *follower)
{
    return follower->request->function && !follower->request->kernel;
}

static size_t slot_count(const Follower *follower)
{
    return ((size_t)follower->site_mask + 1) << has_scope(follower);
}

Follower *follower_new(const ProfileRequest *request, const Traced *traced, Symbols *symbols, Cores *cores)
{
    Follower *follower = g_new0(Follower, 1);
    follower->request = request;
    follower->traced = traced;
    follower->symbols = symbols;
    follower->cores = cores;
    follower->canon = canon_new();
    follower->sites = g_array_sized_new(false, false, sizeof(Site), traced->sites->len);
    for (unsigned i = 0; i < traced->sites->len; i++)
        g_array_append_vals(follower->sites, &(Site){.probe = g_array_index(traced->sites, ProbeSite, i)}, 1);
    follower->site_mask = (1U << g_bit_storage(traced->sites->len)) - 1;
    follower->slots = g_new(SiteSlot, slot_count(follower));
    for (size_t i = 0; i < slot_count(follower); i++)
        follower->slots[i] = NO_SLOT;
    follower->uses = g_array_new(false, false, sizeof(Use));
    follower->variables = g_array_new(false, false, sizeof(DataVariable));
    const DataVariable rest[] = {
        [VARIABLE_OTHER] = {.name = "(other)", .storage = STORAGE_OTHER, .place.function = ""},
        [VARIABLE_STACK] = {.name = "(stack)", .storage = STORAGE_OTHER, .place.function = ""}};
    g_array_append_vals(follower->variables, rest, G_N_ELEMENTS(rest));
    follower->variable_numbers = g_hash_table_new(NULL, NULL);
    follower->is_early = request->kernel != NULL;
    follower->recorder = recorder_make(request->counts_only ? (RecordingLimits){0} : request->recording);
    sieve_init(&follower->sieve, cores, &request->caches.data[0]);
    if (!symbols) {
        cores_open_account(cores, VARIABLE_OTHER);
        g_array_append_vals(follower->uses, &(Use){.site = FIRST_SITE}, 1);
    }
    return follower;
}

static void thread_clear(Thread *thread)
{
    g_free(thread->calls);
    g_clear_pointer(&thread->locals, g_array_unref);
    *thread = (Thread){0};
}

void follower_free(Follower *follower)
{
    if (!follower)
        return;
    for (unsigned i = 0; i < MOST_RINGS; i++)
        thread_clear(&follower->threads[i]);
    canon_free(follower->canon);
    g_array_unref(follower->sites);
    g_free(follower->slots);
    g_array_unref(follower->uses);
    line_map_clear(&follower->accounts);
    g_array_unref(follower->variables);
    g_hash_table_unref(follower->variable_numbers);
    line_map_clear(&follower->allocations);
    g_free(follower->recorder.accesses);
    g_free(follower);
}

static guint32 account_for(Follower *follower, guint32 site, guint32 variable)
{
    guint64 *number = line_map_at(&follower->accounts, (guint64)site << 32 | variable);
    if (!*number) {
        *number = cores_open_account(follower->cores, variable) + 1;
        g_array_append_vals(follower->uses, &(Use){site, variable, 0}, 1);
    }
    return (guint32)*number - 1;
}

static void settle_slot(Follower *follower, SiteSlot *slot)
{
    if (slot->accesses)
        g_array_index(follower->uses, Use, slot->account).accesses += slot->accesses;
    slot->accesses = 0;
}

void follower_settle(Follower *follower)
{
    sieve_flush(&follower->sieve);
    for (size_t i = 0; i < slot_count(follower); i++)
        settle_slot(follower, &follower->slots[i]);
    for (guint32 site = follower->traced->sites->len; site < follower->sites->len; site++)
        settle_slot(follower, &follower_site(follower, site)->slot);
    if (!follower->symbols)
        g_array_index(follower->uses, Use, 0).accesses = follower->total;
}

static guint32 book(Follower *follower, const Thread *thread, guint32 site, guint32 variable)
{
    SiteSlot *slot = site < follower->traced->sites->len ? &follower_slots(follower, thread)[site]
                                                         : &follower_site(follower, site)->slot;
    const SiteKind kind = follower_site(follower, site)->probe.kind;
    const guint32 marked = variable | (kind == SITE_ACCESS                         ? 0
                                       : kind == SITE_CALL && !has_scope(follower) ? SLOT_IS_CALL
                                                                                   : SLOT_IS_OTHER);
    if (slot->variable != marked) {
        settle_slot(follower, slot);
        *slot = (SiteSlot){marked, follower->symbols ? account_for(follower, site, variable) : 0, 0};
    }
    slot->accesses++;
    return slot->account;
}

bool follower_is_in_scope(Follower *follower, const Thread *thread, guint32 number)
{
    if (!has_scope(follower) || thread->calls[thread->depth].is_in_scope)
        return true;
    Site *site = follower_site(follower, number);
    if (site->scope == SCOPE_UNKNOWN)
        site->scope = symbols_is_within(follower->symbols, site->probe.pc, follower->request->function) ? SCOPE_INSIDE
                                                                                                        : SCOPE_OUTSIDE;
    return site->scope == SCOPE_INSIDE;
}

/* In extended din, where a modify is a read and then a write. */
static void export(FILE *file, AccessType type, Touch touch)
{
    if (type != ACCESS_WRITE)
        fprintf(file, "r %" PRIx64 " %x\n", touch.address, touch.bytes);
    if (type != ACCESS_READ)
        fprintf(file, "w %" PRIx64 " %x\n", touch.address, touch.bytes);
}

void follower_access(Follower *follower, Thread *thread, guint32 site, guint64 address, unsigned bytes)
{
    if (follower->is_early)
        return;
    const MemoryPage *page = canon_page(follower->canon, address);
    const MemoryBlock *block = &follower->canon->map->blocks[memory_page_cell(page, address).block];
    const guint64 offset = offset_in(block, address);
    const AccessType type = follower_site(follower, site)->probe.type;
    const bool is_counted = follower_is_in_scope(follower, thread, site);
    const Touch touch = {address + page->shift,
                         book(follower, thread, is_counted ? site : SITE_OUTSIDE, block->variable), bytes};
    follower->is_outside = !is_counted;
    if (is_counted && follower->total++ == follower->recorder.next)
        recorder_add(&follower->recorder, &(RecordedAccess){touch.address, (guint32)offset, site, block->variable,
                                                            (guint16)bytes, (guint8)type, (guint8)thread->core});
    if (is_counted && follower->request->din)
        export(follower->request->din, type, touch);
    if (follower->core_count > 1)
        cores_share(follower->cores, thread->core, touch, type != ACCESS_READ, offset);
    else if (follower->symbols)
        sieve_add(&follower->sieve, page, address, touch);
    else
        sieve_pass(&follower->sieve, address, touch);
}

static void take_one(Follower *follower, Thread *thread, const TraceRecord *record)
{
    const guint32 site = record->tag >> TAG_SHIFT;
    if (site >= follower->traced->sites->len)
        return;
    const ProbeSite *probe = &follower_site(follower, site)->probe;
    if (probe->kind == SITE_ACCESS)
        follower_access(follower, thread, site, record->value, probe->bytes);
    else
        follower_event(follower, thread, site, record->value);
}

static void take(void *data, unsigned number, const TraceRecord *record, size_t count)
{
    Follower *follower = data;
    Thread *thread = &follower->threads[number];
    const bool can_hurry = follower_can_hurry(follower);
    for (const TraceRecord *end = record + count; record < end; record++) {
        if (can_hurry && !follower->is_early && !follower->is_outside &&
            (record = follower_hurry(follower, thread, record, end)) == end)
            return;
        take_one(follower, thread, record);
    }
}

/* A thread gets the first core that has the fewest. */
static void begin(void *data, unsigned number, unsigned parent_number)
{
    Follower *follower = data;
    Thread *thread = &follower->threads[number];
    const Thread *parent = &follower->threads[parent_number];
    sieve_flush(&follower->sieve);
    if (!thread->is_alive) {
        *thread = (Thread){.is_alive = true, .calls = g_new(Call, 1), .call_room = 1, .lowest_local = G_MAXUINT64};
        thread->calls[0] = (Call){.slot = G_MAXUINT64};
        thread->locals = g_array_new(false, false, sizeof(guint64));
        for (unsigned core = 1; core < MOST_CORES; core++)
            if (follower->core_users[core] < follower->core_users[thread->core])
                thread->core = core;
        follower->core_users[thread->core]++;
        follower->core_count = MAX(follower->core_count, thread->core + 1);
    }
    if (parent != thread) {
        thread->depth = 0;
        thread->calls[0].is_in_scope = parent->calls[parent->depth].is_in_scope;
    }
}

static void end(void *data, unsigned number)
{
    Follower *follower = data;
    Thread *thread = &follower->threads[number];
    follower_end_stack(follower, thread);
    follower->core_users[thread->core]--;
    thread_clear(thread);
}

WeaveSink follower_sink(Follower *follower)
{
    return (WeaveSink){begin, take, end, follower};
}
