/* One trial of a kernel, in a process of its own: `worker EXCHANGE INPUTS PAGES MEETING`. It is compiled once for each
 * toolchain and linked with each variant's driver (workload/driver.h). */
#include "runtime/bystander.h"
#include "runtime/slots.h"
#include "runtime/team.h"

#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

void cachetrial_find_globals(void **pointers);
void cachetrial_init(void **pointers);
void cachetrial_call(void **pointers, unsigned long calls);

long cachetrial_knobs[WORKER_KNOBS];

enum { EXCHANGE, INPUTS, PAGES, MEETING };
enum { ENOUGH_SAMPLES = 16, MAX_SAMPLES = 200, MAX_BATCH = 1 << 14, WARMING_WALKS = 3 };

static const Plan *plan;
static Report *report;
static const unsigned char *inputs;
static Meeting *meeting; /* of its team, or NULL */
static int files[] = {-1, -1, -1, -1};
static Place places[WORKER_SLOTS];
static uint64_t scalars[WORKER_SLOTS];
static void *pointers[WORKER_SLOTS];
static int counters[WORKER_EVENTS];

static void give_up(void)
{
    report->stage = STAGE_NO_MEMORY;
    _exit(1);
}

static unsigned char *map_file(int file, int protection, int flags)
{
    if (file < 0)
        return NULL;
    void *data = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), protection, MAP_SHARED | flags, file, 0);
    return data == MAP_FAILED ? NULL : data;
}

static void note_stray(const unsigned char *address)
{
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        const Place *place = &places[i];
        if (place->begin && address >= place->begin - GUARD_BYTES && address < place->end + GUARD_BYTES) {
            report->has_strayed = 1;
            report->stray_slot = i;
            report->stray_byte = address - place->data;
        }
    }
}

/* Runs once: on its return the access faults again, and that ends the process. */
static void on_fault(int number, siginfo_t *fault, void *context)
{
    (void)context;
    if (fault->si_code > 0)
        note_stray(fault->si_addr);
    else
        raise(number);
}

static void isolate(void)
{
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0)
        dup2(nowhere, STDOUT_FILENO);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | (int)SA_RESETHAND}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

/* Whether the kernel works on the slot where it lies among the inputs, so that there is nothing to copy. A team
 * would then fetch lines for one another. */
static int is_in_place(const Slot *slot)
{
    if (!plan->keeps_pages || !slot->is_array || slot->is_global || meeting)
        return 0;
    return plan->task == TASK_MAKE_INPUTS || (!slot->is_output && !plan->has_init && plan->task != TASK_CALL_NUDGED);
}

static int place_parameter(Place *place, const Slot *slot)
{
    if (!is_in_place(slot))
        return place_array(place, slot, slot->page_offset, files[PAGES], PROT_READ | PROT_WRITE);
    const int is_making = plan->task == TASK_MAKE_INPUTS;
    return place_array(place, slot, slot->position % GUARD_BYTES, files[is_making ? EXCHANGE : INPUTS],
                       is_making ? PROT_READ | PROT_WRITE : PROT_READ);
}

static void place_slots(void)
{
    cachetrial_find_globals(pointers);
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        const Slot *slot = &plan->slots[i];
        if (slot->is_global)
            places[i].data = pointers[i];
        else if (!slot->is_array)
            places[i].data = (unsigned char *)&scalars[i];
        else if (!place_parameter(&places[i], slot))
            give_up();
        pointers[i] = places[i].data + slot->origin_bytes;
    }
}

static void fill_slots(void)
{
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        const Slot *slot = &plan->slots[i];
        unsigned char *data = places[i].data;
        if (slot->fill == FILL_VALUE)
            memcpy(data, slot->value, slot->bytes);
        else if (slot->fill == FILL_RANDOM ||
                 (slot->fill == FILL_IF_ZERO && !first_other_than(0, data, data + slot->bytes)))
            fill_random(data, slot, scramble(((uint64_t)plan->seed << 32) + i + 1));
    }
}

static void copy_in(int is_everything)
{
    for (uint32_t i = 0; i < plan->slot_count; i++)
        if ((is_everything || plan->slots[i].is_written) && !is_in_place(&plan->slots[i]))
            memcpy(places[i].data, inputs + plan->slots[i].position, plan->slots[i].bytes);
}

/* Writing to the file spares a fault for each of its pages. */
static void copy_out(int is_everything)
{
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        const Slot *slot = &plan->slots[i];
        const int is_wanted = (is_everything || slot->is_output) && !is_in_place(slot);
        for (uint64_t done = 0; is_wanted && done < slot->bytes;) {
            const long count = syscall(SYS_pwrite64, files[EXCHANGE], places[i].data + done, slot->bytes - done,
                                       slot->position + done);
            if (count <= 0)
                give_up();
            done += (uint64_t)count;
        }
    }
    report->has_output = 1;
}

static void seal_inputs(void)
{
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        const Slot *slot = &plan->slots[i];
        if (plan->task == TASK_CALL_NUDGED && slot->is_floating && slot->is_array)
            nudge(places[i].data, slot);
        if (places[i].begin && !slot->is_output)
            mprotect(places[i].begin, (size_t)(places[i].end - places[i].begin), PROT_READ);
    }
}

static void open_counters(void)
{
    for (uint32_t i = 0; i < plan->event_count; i++) {
        const unsigned char *attr = plan->events[i];
        int is_wanted = first_other_than(0, attr, attr + WORKER_ATTR_BYTES) != NULL;
        counters[i] = is_wanted ? (int)syscall(SYS_perf_event_open, attr, 0, -1, -1, 0) : -1;
    }
}

/* Adds each counter's reading times `sign` to the report: -1 before the calls and 1 after them. */
static void read_counters(int sign)
{
    for (uint32_t i = 0; i < plan->event_count; i++) {
        EventReading reading;
        if (counters[i] < 0 || syscall(SYS_read, counters[i], &reading, sizeof reading) != sizeof reading)
            continue;
        report->events[i].value += (uint64_t)sign * reading.value;
        report->events[i].time_enabled += (uint64_t)sign * reading.time_enabled;
        report->events[i].time_running += (uint64_t)sign * reading.time_running;
    }
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The largest value in the team. Whatever decides how many calls follow goes through here, so that all decide alike. */
static int64_t agreed(int64_t value)
{
    if (meeting && !team_meet(meeting, plan, &value)) {
        report->stage = STAGE_DESERTED;
        _exit(1);
    }
    return value;
}

/* The least time that the clock can tell, which covers both its tick and the cost of reading it. */
static double clock_step_seconds(void)
{
    int64_t least = INT64_MAX;
    for (int i = 0; i < 16; i++) {
        int64_t start = nanoseconds(), step = 0;
        while (step == 0)
            step = nanoseconds() - start;
        least = step < least ? step : least;
    }
    return (double)agreed(least) * 1e-9;
}

static double time_calls(unsigned long calls)
{
    agreed(0);
    read_counters(-1);
    int64_t start = nanoseconds();
    cachetrial_call(pointers, calls);
    int64_t end = nanoseconds();
    read_counters(1);
    report->calls += (uint32_t)calls;
    const int64_t last_end = agreed(end), first_start = -agreed(-start);
    return (double)(last_end - first_start) * 1e-9 / (double)calls;
}

static double time_restored(unsigned long calls)
{
    copy_in(0);
    return time_calls(calls);
}

static void forget_calls(void)
{
    report->calls = 0;
    memset(report->events, 0, sizeof report->events);
}

static void set_alarm(double seconds)
{
    struct timeval wait = {(time_t)seconds, (suseconds_t)((seconds - (double)(time_t)seconds) * 1e6)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = wait}, NULL);
}

static double time_first_call(void)
{
    nanoseconds(); /* faults the clock's own pages in */
    if (plan->task == TASK_CALL_UPWARD || plan->task == TASK_CALL_DOWNWARD)
        fesetround(plan->task == TASK_CALL_UPWARD ? FE_UPWARD : FE_DOWNWARD);
    set_alarm(plan->cutoff_seconds);
    double seconds = time_calls(1);
    set_alarm(0);
    report->has_overflowed = fetestexcept(FE_OVERFLOW | FE_DIVBYZERO) != 0;
    fesetround(FE_TONEAREST);
    return seconds;
}

/* A global counter or cursor that is not reset between calls could run off the end of an array. */
static int has_global_counter(void)
{
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        const Slot *slot = &plan->slots[i];
        if (slot->is_global && slot->is_written && !slot->is_array && !slot->is_floating)
            return 1;
    }
    return 0;
}

/* How many calls to time at once so that the clock's step is lost in them. Within a batch each call works on what the
 * last one left, so a batch stops growing when that changes the work: when values leave the normal range, or when calls
 * become much quicker than one on fresh inputs, as with data that is already sorted. */
static unsigned long choose_batch(double first_seconds)
{
    const double step = clock_step_seconds(), enough = 200 * step;
    if (first_seconds > 50 * enough || has_global_counter())
        return 1;
    double single = first_seconds;
    for (int i = 0; i < 4; i++) {
        double seconds = time_restored(1);
        single = seconds < single ? seconds : single;
    }
    const int watched = FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID, usual = fetestexcept(watched);
    unsigned long batch = 1;
    for (double seconds = single; batch < MAX_BATCH && seconds * (double)batch < enough; batch *= 2) {
        double longer = time_restored(2 * batch);
        if (agreed(fetestexcept(watched) != usual) || 1.5 * longer + 4 * step < single)
            break;
        seconds = longer < seconds ? longer : seconds;
    }
    return batch;
}

/* The user's file is linked in, and may have a qsort of its own. */
static void sort_samples(double *samples, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        const double sample = samples[next];
        size_t at = next;
        for (; at > 0 && samples[at - 1] > sample; at--)
            samples[at] = samples[at - 1];
        samples[at] = sample;
    }
}

/* Every sample does the same work, and what else the core does can only add to its time. So a trial is the mean of the
 * fastest eighth, which unlike the very fastest is not bound to the clock's ticks. */
static double undisturbed_seconds(double *samples, size_t count)
{
    sort_samples(samples, count);
    const size_t fastest = (count + 7) / 8;
    double sum = 0;
    for (size_t i = 0; i < fastest; i++)
        sum += samples[i];
    return sum / (double)fastest;
}

/* One walk through a warm working set, just after a call has had its chance to evict it. */
static double time_bystander(void)
{
    const RingLine *ring = ring_new(plan->bystander_bytes, plan->seed);
    if (!ring)
        give_up();
    if (plan->spares_bystander)
        time_calls(1);
    for (int i = 0; i < WARMING_WALKS; i++)
        ring_walk(ring);
    if (!plan->spares_bystander)
        time_calls(1);
    forget_calls();
    report->calls = 1;
    read_counters(-1);
    const int64_t start = nanoseconds();
    ring_walk(ring);
    const int64_t spent = nanoseconds() - start;
    read_counters(1);
    return (double)agreed(spent) * 1e-9;
}

/* Leaves the slots as one call on fresh inputs does. */
static double measure(void)
{
    double first = time_first_call();
    if (first >= plan->long_seconds)
        return first;

    unsigned long batch = choose_batch(first);
    forget_calls();
    static double samples[MAX_SAMPLES];
    size_t count = 0;
    const int64_t start = nanoseconds();
    double spent = 0;
    do {
        samples[count++] = time_restored(batch);
        spent = (double)agreed(nanoseconds() - start) * 1e-9;
    } while (count < MAX_SAMPLES &&
             spent + spent / (double)count / 2 < plan->sampling_seconds / (count < ENOUGH_SAMPLES ? 1 : 6));
    if (batch > 1) {
        copy_in(0);
        cachetrial_call(pointers, 1);
    }
    return undisturbed_seconds(samples, count);
}

static int is_known_output(void)
{
    for (uint32_t i = 0; i < plan->slot_count; i++)
        if (plan->slots[i].is_output)
            report->checksum = checksum_add(report->checksum, places[i].data, plan->slots[i].bytes);
    for (uint32_t i = 0; i < plan->checksum_count; i++)
        if (plan->checksums[i] == report->checksum)
            return 1;
    return 0;
}

static void check_canaries(void)
{
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        const unsigned char *dead = places[i].begin ? dead_canary(&places[i], &plan->slots[i]) : NULL;
        if (dead) {
            note_stray(dead);
            _exit(1);
        }
    }
}

static void run_init(void)
{
    report->stage = STAGE_INIT;
    cachetrial_init(pointers);
    check_canaries();
}

static void run_trial(void)
{
    copy_in(1);
    /* The inputs are the original's, but an init function may also set up what is not a slot. */
    if (plan->has_init) {
        run_init();
        copy_in(1);
    }
    seal_inputs();
    open_counters();
    report->stage = STAGE_CALLING;
    report->seconds = plan->bystander_bytes > 0 ? time_bystander() : measure();
    check_canaries();
    if (!is_known_output() && !plan->is_summed_only)
        copy_out(0);
}

int main(int argc, char **argv)
{
    for (int i = EXCHANGE; i <= MEETING && i + 1 < argc; i++)
        files[i] = open(argv[i + 1], i == INPUTS ? O_RDONLY : O_RDWR);
    unsigned char *file = map_file(files[EXCHANGE], PROT_READ | PROT_WRITE, 0);
    if (!file)
        return 1;
    plan = &((Exchange *)file)->plan;
    report = &((Exchange *)file)->report;
    for (int i = 0; i < WORKER_KNOBS; i++)
        cachetrial_knobs[i] = (long)plan->knobs[i];
    meeting = (void *)map_file(files[MEETING], PROT_READ | PROT_WRITE, MAP_POPULATE);
    if (plan->team_size > 0 && !meeting)
        give_up();
    isolate();
    place_slots();

    if (plan->task == TASK_MAKE_INPUTS) {
        fill_slots();
        run_init();
        copy_out(1);
    } else {
        inputs = map_file(files[INPUTS], PROT_READ, plan->keeps_pages ? 0 : MAP_POPULATE);
        if (!inputs)
            give_up();
        run_trial();
    }
    report->stage = STAGE_DONE;
    _exit(0);
}
