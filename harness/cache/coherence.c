#include "cache/coherence.h"

/* Caches evict silently, so `holders` may name too many until it is checked against them. */
typedef struct {
    guint64 holders;
    guint32 dispute;   /* its index plus one, once a core has lost the line to another */
    guint8 owner;      /* the core plus one that has it modified */
    bool is_exclusive; /* its one holder may write without telling */
} Entry;

typedef struct {
    guint64 label;
    guint32 account;
    unsigned core;
} Party;

typedef struct {
    guint64 stale;    /* the cores whose copy is invalid */
    guint64 watchers; /* those that have a Watch on it */
    Party writer;     /* the last */
} Dispute;

/* A core's view of a line that it lost, until it uses something that was written meanwhile. */
typedef struct {
    guint64 written;      /* by other cores, a bit for each 64th of the line */
    guint32 sharing;      /* the index plus one of the Sharing whose latest miss is false so far */
    Party reader, writer; /* of that miss */
} Watch;

/* The line that a core used last in some of its sets, as long as using it again would change nothing but its age. */
typedef struct {
    guint64 line; /* plus one */
    LineHistory *history;
    bool may_write;
} Recent;

enum { RECENT_LINES = 64 };

struct Directory {
    Recent recents[MOST_CORES][RECENT_LINES];
    guint64 recent_mask;
    Bank *const *banks;
    unsigned private_levels, line_bits, grain_bits;
    CoherenceProtocol protocol;
    CoherenceTraffic traffic;
    LineTable entries;
    GArray *disputes, *watches, *sharings;
    LineMap watch_numbers;   /* dispute x MOST_CORES + core -> index plus one */
    LineMap sharing_numbers; /* account << 32 | writer -> index plus one */
    LineMap sharing_lines;   /* sharing << 32 | dispute -> 1 */
};

static guint64 bit_of(unsigned core)
{
    return G_GUINT64_CONSTANT(1) << core;
}

static Entry *entry_of(const Directory *directory, guint64 line)
{
    return line_table_at(&directory->entries, line, sizeof(Entry));
}

static void enter_contents(Directory *directory, const Bank *bank)
{
    for (guint32 slot = 0; slot < bank->set_count * bank->ways; slot++) {
        const guint64 line = bank_line(bank, slot / bank->ways, slot % bank->ways), end = (line + 1) << bank->line_bits;
        for (guint64 at = line << bank->line_bits; line != CACHE_NO_LINE && at < end; at += 1U << directory->line_bits)
            *entry_of(directory, at >> directory->line_bits) = (Entry){.holders = 1, .owner = 1, .is_exclusive = true};
    }
}

Directory *directory_new(Bank *const *banks, unsigned private_levels, CoherenceProtocol protocol)
{
    const unsigned line_bits = banks[0]->line_bits;
    Directory *directory = g_new(Directory, 1);
    *directory = (Directory){
        .recent_mask = MIN(banks[0]->set_count & -banks[0]->set_count, RECENT_LINES) - 1,
        .banks = banks,
        .private_levels = private_levels,
        .line_bits = line_bits,
        .grain_bits = MAX(line_bits, 6) - 6,
        .protocol = protocol,
        .entries = line_table_make(G_GUINT64_CONSTANT(1) << (CORES_ADDRESS_BITS - line_bits), sizeof(Entry)),
        .disputes = g_array_new(false, true, sizeof(Dispute)),
        .watches = g_array_new(false, true, sizeof(Watch)),
        .sharings = g_array_new(false, true, sizeof(Sharing)),
    };
    for (unsigned level = 0; level < private_levels; level++)
        enter_contents(directory, &banks[0][level]);
    return directory;
}

void directory_free(Directory *directory)
{
    if (!directory)
        return;
    line_table_clear(&directory->entries);
    g_array_unref(directory->disputes);
    g_array_unref(directory->watches);
    g_array_unref(directory->sharings);
    line_map_clear(&directory->watch_numbers);
    line_map_clear(&directory->sharing_numbers);
    line_map_clear(&directory->sharing_lines);
    g_free(directory);
}

/* The index of the array's element for a key, which is added if it is new. */
static guint32 index_for(LineMap *numbers, guint64 key, GArray *array)
{
    guint64 *number = line_map_at(numbers, key);
    if (!*number)
        *number = g_array_set_size(array, array->len + 1)->len;
    return (guint32)*number - 1;
}

static Dispute *dispute_of(const Directory *directory, const Entry *entry)
{
    return &g_array_index(directory->disputes, Dispute, entry->dispute - 1);
}

static Watch *watch_of(Directory *directory, const Entry *entry, unsigned core)
{
    const guint64 key = (guint64)entry->dispute * MOST_CORES + core;
    const guint32 index = index_for(&directory->watch_numbers, key, directory->watches);
    return &g_array_index(directory->watches, Watch, index);
}

static void set_example(Sharing *sharing, const Watch *watch)
{
    sharing->label = watch->reader.label;
    sharing->core = watch->reader.core;
    sharing->writer_label = watch->writer.label;
    sharing->writer_core = watch->writer.core;
}

/* The core no longer has the copy that its last miss fetched, so that miss stays false. */
static void close_miss(Directory *directory, Watch *watch)
{
    if (watch->sharing)
        set_example(&g_array_index(directory->sharings, Sharing, watch->sharing - 1), watch);
    watch->sharing = 0;
}

static void open_miss(Directory *directory, const Entry *entry, Watch *watch, Party reader)
{
    const Party writer = dispute_of(directory, entry)->writer;
    const guint32 index =
        index_for(&directory->sharing_numbers, (guint64)reader.account << 32 | writer.account, directory->sharings);
    Sharing *sharing = &g_array_index(directory->sharings, Sharing, index);
    *watch = (Watch){watch->written, index + 1, reader, writer};
    if (!sharing->cores)
        set_example(sharing, watch);
    sharing->account = reader.account;
    sharing->writer = writer.account;
    sharing->false_misses++;
    sharing->cores |= bit_of(reader.core);
    guint64 *is_counted = line_map_at(&directory->sharing_lines, (guint64)index << 32 | entry->dispute);
    sharing->lines += !*is_counted;
    *is_counted = 1;
}

/* What became of an access in the private levels. */
typedef struct {
    Party party;
    bool is_write, has_missed;
    bool has_found_stale; /* not yet booked as sharing */
} Visit;

static void judge(Directory *directory, const Entry *entry, Visit *visit, guint64 grains)
{
    Dispute *dispute = dispute_of(directory, entry);
    const guint64 bit = bit_of(visit->party.core);
    if (!(dispute->watchers & bit))
        return;
    Watch *watch = watch_of(directory, entry, visit->party.core);
    if (dispute->stale & bit && visit->has_found_stale) {
        open_miss(directory, entry, watch, visit->party);
        visit->has_found_stale = false;
    } else if (visit->has_missed) {
        close_miss(directory, watch);
    }
    dispute->stale &= ~bit;
    if (watch->sharing && !(watch->written & grains))
        return;
    if (watch->sharing) {
        Sharing *sharing = &g_array_index(directory->sharings, Sharing, watch->sharing - 1);
        sharing->false_misses--;
        sharing->true_misses++;
    }
    *watch = (Watch){0};
    dispute->watchers &= ~bit;
}

/* The other cores that do hold the line. Each must look at the directory before it uses that again. */
static guint64 snoop(Directory *directory, Entry *entry, guint64 line, unsigned asker)
{
    guint64 holders = 0;
    for (guint64 rest = entry->holders & ~bit_of(asker); rest; rest &= rest - 1) {
        const unsigned core = (unsigned)__builtin_ctzll(rest);
        Recent *recent = &directory->recents[core][line & directory->recent_mask];
        if (recent->line == line + 1)
            recent->line = 0;
        for (unsigned level = 0; level < directory->private_levels && !(holders & bit_of(core)); level++) {
            const Bank *bank = &directory->banks[core][level];
            if (bank_holds(bank, line << directory->line_bits >> bank->line_bits))
                holders |= bit_of(core);
        }
    }
    return holders;
}

static void invalidate(Directory *directory, Entry *entry, guint64 others)
{
    if (!entry->dispute)
        entry->dispute = g_array_set_size(directory->disputes, directory->disputes->len + 1)->len;
    dispute_of(directory, entry)->stale |= others;
    dispute_of(directory, entry)->watchers |= others;
    for (; others; others &= others - 1) {
        close_miss(directory, watch_of(directory, entry, (unsigned)__builtin_ctzll(others)));
        directory->traffic.invalidations++;
    }
}

/* The protocol's step for a miss, or for a write to a line that is not exclusive. */
static void transact(Directory *directory, Entry *entry, guint64 line, const Visit *visit)
{
    const unsigned core = visit->party.core;
    const guint64 others = snoop(directory, entry, line, core);
    if (visit->has_missed || !(entry->holders & bit_of(core))) {
        const bool is_supplied = entry->owner && others & bit_of(entry->owner - 1U);
        const bool is_cleaned = is_supplied && !visit->is_write && directory->protocol != COHERENCE_MOESI;
        directory->traffic.transfers += is_supplied;
        directory->traffic.write_backs += is_cleaned;
        if (!is_supplied || is_cleaned)
            entry->owner = 0;
        entry->is_exclusive = !others && directory->protocol != COHERENCE_MSI;
    } else {
        directory->traffic.upgrades++;
    }
    entry->holders = bit_of(core) | (visit->is_write ? 0 : others);
    entry->is_exclusive |= visit->is_write;
    if (visit->is_write && others)
        invalidate(directory, entry, others);
}

static void visit_line(Directory *directory, guint64 line, Touch touch, Visit *visit)
{
    Entry *entry = entry_of(directory, line);
    const guint64 start = line << directory->line_bits, end = start + (1U << directory->line_bits);
    const guint64 first = (MAX(touch.address, start) - start) >> directory->grain_bits;
    const guint64 last = (MIN(touch.address + touch.bytes, end) - 1 - start) >> directory->grain_bits;
    const guint64 grains = G_MAXUINT64 << first & G_MAXUINT64 >> (63 - last);
    const unsigned core = visit->party.core;
    if (entry->dispute)
        judge(directory, entry, visit, grains);
    if (visit->has_missed || !(entry->holders & bit_of(core)) || (visit->is_write && !entry->is_exclusive))
        transact(directory, entry, line, visit);
    if (!visit->is_write)
        return;
    entry->owner = (guint8)(core + 1);
    if (!entry->dispute)
        return;
    Dispute *dispute = dispute_of(directory, entry);
    dispute->writer = visit->party;
    for (guint64 rest = dispute->watchers & ~bit_of(core); rest; rest &= rest - 1)
        watch_of(directory, entry, (unsigned)__builtin_ctzll(rest))->written |= grains;
}

static void remember(Directory *directory, unsigned core, guint64 line)
{
    const Entry *entry = entry_of(directory, line);
    const guint64 watchers = entry->dispute ? dispute_of(directory, entry)->watchers : 0;
    const Bank *bank = directory->banks[core];
    directory->recents[core][line & directory->recent_mask] =
        (Recent){watchers & bit_of(core) ? 0 : line + 1, bank->tells_kinds ? shadow_history(&bank->shadow, line) : NULL,
                 entry->is_exclusive && entry->owner == core + 1 && !watchers};
}

G_GNUC_NO_INLINE static bool serve_in_full(Directory *directory, unsigned core, Touch touch, bool is_write,
                                           guint64 label)
{
    const guint64 first = touch.address >> directory->line_bits;
    const guint64 last = (touch.address + touch.bytes - 1) >> directory->line_bits;
    bool is_stale = false;
    for (guint64 line = first; line <= last; line++) {
        const Entry *entry = entry_of(directory, line);
        is_stale |= entry->dispute && dispute_of(directory, entry)->stale & bit_of(core);
    }
    Visit visit = {.party = {label, touch.account, core}, .is_write = is_write, .has_missed = true};
    for (unsigned level = 0; level < directory->private_levels && visit.has_missed; level++) {
        const Service service = bank_serve(&directory->banks[core][level], touch, is_stale);
        visit.has_missed = service != SERVICE_HIT;
        visit.has_found_stale |= service == SERVICE_STALE;
    }
    for (guint64 line = first; line <= last; line++) {
        visit_line(directory, line, touch, &visit);
        remember(directory, core, line);
    }
    return visit.has_missed;
}

bool directory_serve(Directory *directory, unsigned core, Touch touch, bool is_write, guint64 label)
{
    const guint64 line = touch.address >> directory->line_bits;
    const Recent *recent = &directory->recents[core][line & directory->recent_mask];
    if (recent->line != line + 1 || (touch.address + touch.bytes - 1) >> directory->line_bits != line ||
        (is_write && !recent->may_write))
        return serve_in_full(directory, core, touch, is_write, label);
    if (recent->history)
        shadow_use_one(&directory->banks[core]->shadow, recent->history);
    return false;
}

const GArray *directory_sharings(const Directory *directory)
{
    return directory->sharings;
}

CoherenceTraffic directory_traffic(const Directory *directory)
{
    return directory->traffic;
}
