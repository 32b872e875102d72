/* Calls, frames, heap blocks, and the records that stand for several accesses. */
#include "runtime/cache_core.h"
#include "trace/follow/follower.h"

enum {
    PIECE_BYTES = 32,  /* that a library's loop moves at a time */
    NAMING_DEPTH = 24, /* how many calls may lie between an allocator and the variable */
    LOCK_BYTES = 4,
};

static guint32 variable_number(Follower *follower, const DataVariable *variable)
{
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(follower->variable_numbers, variable));
    if (!number) {
        number = follower->variables->len;
        DataVariable copy = *variable;
        copy.address = copy.bytes = copy.blocks = 0;
        g_array_append_val(follower->variables, copy);
        g_hash_table_insert(follower->variable_numbers, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(variable)),
                            GUINT_TO_POINTER(number));
    }
    return number;
}

static void add_block(Follower *follower, MemoryBlock block)
{
    memory_map_add(follower->canon->map, block);
    DataVariable *variable = &g_array_index(follower->variables, DataVariable, block.variable);
    variable->blocks++;
    if (block.bytes > variable->bytes) {
        variable->bytes = block.bytes;
        variable->address = block.start + canon_page(follower->canon, block.start)->shift;
    }
}

static void add_globals(Follower *follower, DataStorage storage, guint64 base)
{
    const GArray *globals = symbols_globals(follower->symbols);
    for (unsigned i = 0; i < globals->len; i++) {
        const DataVariable *global = &g_array_index(globals, DataVariable, i);
        if (global->storage != storage)
            continue;
        const guint64 start = base + global->address, end = start + global->bytes;
        add_block(follower, (MemoryBlock){start, global->bytes, variable_number(follower, global)});
        /* Its last cell would also take in what follows, such as a constant without a name. */
        if (i + 1 == globals->len || global[1].address >= global->address + global->bytes)
            memory_map_add(follower->canon->map, (MemoryBlock){end, -end % COARSEST_CELL_BYTES, VARIABLE_OTHER});
    }
}

static void begin_image(Follower *follower, guint64 heap, guint64 mapped, guint64 header)
{
    follower->bias = header - follower->traced->header;
    canon_add_image(follower->canon, header, follower->bias + follower->traced->end);
    canon_add_heap(follower->canon, heap, mapped);
    if (follower->symbols)
        add_globals(follower, STORAGE_GLOBAL, follower->bias);
}

static void begin_stack(Follower *follower, Thread *thread, guint64 bytes, guint64 pen, guint64 top)
{
    thread->stack = top - MIN(bytes, top);
    canon_add_stack(follower->canon, thread->stack, top, thread->core);
    const guint64 own = pen - follower->traced->pen_offset;
    canon_add_block(follower->canon, own, follower->traced->thread_bytes, true);
    if (!follower->symbols)
        return;
    memory_map_add(follower->canon->map, (MemoryBlock){thread->stack, top - thread->stack, VARIABLE_STACK});
    add_globals(follower, STORAGE_THREAD, own);
}

/* Nothing says when a function returns. Its variables go once the stack is seen to be above them. */
static void drop_locals_below(Follower *follower, Thread *thread, guint64 address)
{
    GArray *locals = thread->locals;
    while (thread->lowest_local < address) {
        memory_map_remove(follower->canon->map, thread->lowest_local);
        g_array_set_size(locals, locals->len - 1);
        thread->lowest_local = locals->len ? g_array_index(locals, guint64, locals->len - 1) : G_MAXUINT64;
    }
}

void follower_end_stack(Follower *follower, Thread *thread)
{
    drop_locals_below(follower, thread, G_MAXUINT64);
    memory_map_remove(follower->canon->map, thread->stack);
    canon_remove(follower->canon, thread->stack);
}

static void push_call(Follower *follower, Thread *thread, guint32 site, guint64 slot)
{
    thread_drop_calls_below(thread, slot + 1);
    drop_locals_below(follower, thread, slot);
    const Call call = {slot, site,
                       follower->request->program && follower->request->function &&
                           follower_is_in_scope(follower, thread, site)};
    while (!thread_try_call(thread, call)) {
        thread->call_room *= 2;
        thread->calls = g_renew(Call, thread->calls, thread->call_room);
    }
}

/* The list stays in order. */
static void add_local(Follower *follower, Thread *thread, MemoryBlock block)
{
    add_block(follower, block);
    unsigned place = thread->locals->len;
    while (place > 0 && g_array_index(thread->locals, guint64, place - 1) < block.start)
        place--;
    g_array_insert_val(thread->locals, place, block.start);
    thread->lowest_local = MIN(thread->lowest_local, block.start);
}

static void add_frame(Follower *follower, Thread *thread, guint32 number, guint64 frame_pointer, guint64 stack_pointer)
{
    Site *site = follower_site(follower, number);
    if (!site->frame)
        site->frame = symbols_frame(follower->symbols, site->probe.pc);
    if (!site->frame->len) {
        follower->slots[number].variable = follower->slots[number - 1].variable = SLOT_IS_IDLE; /* and its argument */
        return;
    }
    thread_drop_calls_below(thread, stack_pointer);
    drop_locals_below(follower, thread, thread->calls[thread->depth].slot);
    for (unsigned i = 0; i < site->frame->len; i++) {
        const FrameVariable *local = &g_array_index(site->frame, FrameVariable, i);
        const guint64 start = (local->is_by_frame_pointer ? frame_pointer : stack_pointer) + (guint64)local->offset;
        if (start + RED_ZONE_BYTES < stack_pointer || start > thread->calls[thread->depth].slot)
            continue;
        add_local(follower, thread,
                  (MemoryBlock){start, local->variable->bytes, variable_number(follower, local->variable)});
    }
}

static void grow_frame(Follower *follower, Thread *thread, guint32 site, guint64 before, guint64 after)
{
    if (after >= before || after < thread->stack)
        return;
    drop_locals_below(follower, thread, before);
    const DataVariable *variable = symbols_allocation(follower->symbols, &follower_site(follower, site)->probe.pc, 1);
    if (variable->name[0] == '(')
        return;
    const guint32 number = variable_number(follower, variable);
    g_array_index(follower->variables, DataVariable, number).storage = STORAGE_STACK;
    add_local(follower, thread, (MemoryBlock){after, before - after, number});
}

static guint32 allocation_variable(Follower *follower, const Thread *thread)
{
    const unsigned depth = (unsigned)MIN(thread->depth, NAMING_DEPTH);
    guint64 hash = depth;
    for (unsigned i = 0; i < depth; i++)
        hash = (hash ^ hash >> 29 ^ thread->calls[thread->depth - i].site) * CACHE_GOLDEN;
    guint64 *number = line_map_at(&follower->allocations, hash >> 1);
    if (!*number) {
        guint64 calls[NAMING_DEPTH];
        for (unsigned i = 0; i < depth; i++)
            calls[i] = follower_site(follower, thread->calls[thread->depth - i].site)->probe.pc;
        *number = variable_number(follower, symbols_allocation(follower->symbols, calls, depth));
    }
    return (guint32)*number;
}

static void allocate(Follower *follower, const Thread *thread, guint64 start, guint64 bytes, bool is_mapping)
{
    const guint16 generation = follower->canon->generation;
    canon_add_block(follower->canon, start, bytes, is_mapping);
    if (follower->canon->generation != generation || generation == G_MAXUINT16)
        sieve_flush(&follower->sieve); /* its real lines may now stand for other canonical ones */
    if (follower->symbols && bytes)
        add_block(follower, (MemoryBlock){start, bytes, allocation_variable(follower, thread)});
}

static void add_operand(Follower *follower, guint64 index, guint64 bytes, guint64 start)
{
    const Kernel *kernel = follower->request->kernel;
    canon_add_block(follower->canon, start, bytes, false);
    if (!follower->symbols || !kernel || index >= kernel->arguments->len)
        return;
    const Argument *argument = &g_array_index(kernel->arguments, Argument, index);
    DataVariable variable = symbols_parameter(follower->symbols, kernel->function->name, argument->name);
    DataShape *shape = &variable.shape;
    shape->element_type = value_type_name(argument->type);
    shape->element_bytes = value_type_bytes(argument->type);
    shape->lengths[0] = argument->elements;
    for (shape->rank = 1; shape->rank < MIN(MAX_RANK, SHAPE_MOST_RANK) && argument->lengths[shape->rank] > 0;
         shape->rank++) {
        shape->lengths[shape->rank] = (size_t)argument->lengths[shape->rank];
        shape->lengths[0] /= shape->lengths[shape->rank];
    }
    g_array_append_val(follower->variables, variable);
    add_block(follower, (MemoryBlock){start, bytes, follower->variables->len - 1});
}

static guint32 side_of(Follower *follower, guint32 number, AccessType type)
{
    const Site *site = follower_site(follower, number);
    if (site->sides[type])
        return site->sides[type];
    const Site side = {.probe = {.pc = site->probe.pc, .kind = SITE_EVENT, .type = type}, .slot.variable = G_MAXUINT32};
    g_array_append_val(follower->sites, side);
    return follower_site(follower, number)->sides[type] = follower->sites->len - 1;
}

/* `source` is the site that reads `from` as each piece is written, or 0. */
static void sweep(Follower *follower, Thread *thread, guint32 site, guint64 to, guint32 source, guint64 from,
                  guint64 bytes)
{
    for (guint64 done = 0; done < bytes;) {
        const guint64 to_boundary = PIECE_BYTES - (to + done) % PIECE_BYTES;
        const unsigned piece = (unsigned)(bytes <= PIECE_BYTES ? bytes : MIN(bytes - done, to_boundary));
        if (source)
            follower_access(follower, thread, source, from + done, piece);
        follower_access(follower, thread, site, to + done, piece);
        done += piece;
    }
}

static void copy(Follower *follower, Thread *thread, guint32 site, guint64 bytes)
{
    const guint32 source = side_of(follower, site, ACCESS_READ);
    sweep(follower, thread, side_of(follower, site, ACCESS_WRITE), thread->arguments[0], source, thread->arguments[1],
          bytes);
}

static void take_runtime_event(Follower *follower, Thread *thread, TraceEvent event, guint64 value)
{
    const guint64 first = thread->arguments[0], last = thread->arguments[1];
    const guint32 caller = thread->depth ? thread->calls[thread->depth].site : EVENT_ARGUMENT;
    switch (event) {
    case EVENT_IMAGE:
        begin_image(follower, first, last, value);
        break;
    case EVENT_STACK:
        begin_stack(follower, thread, first, last, value);
        break;
    case EVENT_ALLOCATE:
    case EVENT_MAP:
        allocate(follower, thread, value, last, event == EVENT_MAP);
        break;
    case EVENT_FREE:
        memory_map_remove(follower->canon->map, value);
        canon_remove(follower->canon, value);
        break;
    case EVENT_COPY:
        copy(follower, thread, caller, value);
        break;
    case EVENT_FILL:
    case EVENT_SCAN:
        sweep(follower, thread, side_of(follower, caller, event == EVENT_FILL ? ACCESS_WRITE : ACCESS_READ), last, 0, 0,
              value);
        break;
    case EVENT_LOCK:
        follower_access(follower, thread, side_of(follower, caller, ACCESS_MODIFY), value, LOCK_BYTES);
        break;
    case EVENT_OPERAND:
        add_operand(follower, first, last, value);
        break;
    default:
        follower->is_early &= event != EVENT_KERNEL;
    }
}

/* One access, from the first lane that is on to the last. */
static void take_masked(Follower *follower, Thread *thread, guint32 site, guint64 address)
{
    const ProbeSite *probe = &follower_site(follower, site)->probe;
    const guint64 mask = thread->arguments[1] & G_MAXUINT64 >> (64 - probe->lanes);
    if (!mask)
        return;
    const unsigned first = (unsigned)__builtin_ctzll(mask), end = g_bit_storage(mask);
    follower_access(follower, thread, site, address + (guint64)first * probe->bytes, (end - first) * probe->bytes);
}

static void take_stack_event(Follower *follower, Thread *thread, guint32 site, SiteKind kind, guint64 value)
{
    if (kind == SITE_CALL || kind == SITE_JUMP)
        push_call(follower, thread, site, value - (kind == SITE_JUMP));
    else if (kind == SITE_RETURNED)
        thread_drop_calls_below(thread, value);
    else if (kind == SITE_FRAME)
        add_frame(follower, thread, site, thread->arguments[1], value);
    else
        grow_frame(follower, thread, site, thread->arguments[1], value);
}

void follower_event(Follower *follower, Thread *thread, guint32 site, guint64 value)
{
    const ProbeSite probe = follower_site(follower, site)->probe;
    switch (site == EVENT_ARGUMENT ? SITE_ARGUMENT : probe.kind) {
    case SITE_ARGUMENT:
        thread->arguments[0] = thread->arguments[1];
        thread->arguments[1] = value;
        break;
    case SITE_EVENT:
        take_runtime_event(follower, thread, (TraceEvent)site, value);
        break;
    case SITE_LANE:
        if (thread->arguments[1] & 1)
            follower_access(follower, thread, site, value, probe.bytes);
        thread->arguments[1] >>= 1;
        break;
    case SITE_MASKED:
        take_masked(follower, thread, site, value);
        break;
    case SITE_RUN:
        sweep(follower, thread, site, value, 0, 0, thread->arguments[1] * probe.bytes);
        break;
    case SITE_COPY:
        copy(follower, thread, site, value * probe.bytes);
        break;
    case SITE_UNKNOWN:
        follower->unknown++;
        break;
    default:
        if (follower->symbols)
            take_stack_event(follower, thread, site, probe.kind, value);
        if (probe.bytes)
            follower_access(follower, thread, site, value, probe.bytes);
    }
}
