#include "base/process.h"
#include "platform/sampler.h"
#include "support/support.h"

static SampledEvent found(const char *name, guint64 period, const char *pmus)
{
    g_autoptr(GError) error = NULL;
    SampledEvent event;
    sampled_event_find(name, period, pmus, &event, &error);
    assert_no_error(error);
    return event;
}

/* `files` are pairs of a name and a text. */
static char *pmus_with(const char *const *files)
{
    char *folder = temp_folder();
    for (; *files; files += 2)
        g_free(temp_file(folder, files[0], files[1]));
    return folder;
}

static void intel_loads_are_encoded_as_the_kernel_describes_them(G_GNUC_UNUSED void **state)
{
    g_autofree char *pmus = pmus_with((const char *[]){
        "cpu_core/type", "4\n", "cpu_core/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n", "cpu_core/format/event",
        "config:0-3,4-7\n", "cpu_core/format/umask", "config:8-15\n", "cpu_core/format/ldlat", "config1:0-15\n", NULL});
    const SampledEvent alone = found("loads", 0, pmus);
    assert_true(alone.attr.type == 4 && alone.attr.config == 0x1cd && alone.attr.config1 == 3);
    assert_true(alone.attr.precise_ip && alone.attr.exclude_kernel && alone.attr.freq && !alone.has_leader);

    g_free(temp_file(pmus, "cpu_core/events/mem-loads-aux", "event=0x03,umask=0x82\n"));
    const SampledEvent grouped = found("loads", 1009, pmus);
    assert_true(grouped.has_leader && grouped.leader.config == 0x8203);
    assert_true(!grouped.attr.freq && grouped.attr.sample_period == 1009);
}

static void amd_loads_come_from_ibs(G_GNUC_UNUSED void **state)
{
    g_autofree char *pmus = pmus_with(
        (const char *[]){"cpu/type", "4\n", "ibs_op/type", "11\n", "ibs_op/format/cnt_ctl", "config:19\n", NULL});
    const SampledEvent old = found("loads", 1000, pmus);
    assert_true(old.attr.type == 11 && old.attr.config == 1 << 19 && !old.attr.exclude_kernel);
    assert_int_equal(old.attr.sample_period, 1008);

    g_free(temp_file(pmus, "ibs_op/format/swfilt", "config2:0\n"));
    const SampledEvent filtered = found("loads", 0, pmus);
    assert_true(filtered.attr.config2 == 1 && filtered.attr.exclude_kernel);
}

static void events_without_addresses_are_refused(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *name, *complaint;
        ErrorCode code;
    } cases[] = {{"loads", "--sample page-faults", ERROR_FAILED},
                 {"cyclops", "'cyclops'", ERROR_INPUT},
                 {"task-clock", "no data address", ERROR_INPUT}};
    g_autofree char *none = temp_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        SampledEvent event;
        assert_false(sampled_event_find(cases[i].name, 0, none, &event, &error));
        assert_error(error, cases[i].code, cases[i].complaint);
    }
}

/* As perf_event_open(2) lays it out. */
static void a_record_gives_its_latency_and_period(G_GNUC_UNUSED void **state)
{
    guint64 record[] = {0x401000, 77ULL << 32 | 70,
                        123456,   0x5000,
                        250,      PERF_SAMPLE_REGS_ABI_64,
                        0x8000,
#ifdef __aarch64__
                        0x402000,
#endif
                        0x7ff0,   8,
                        0x402000, 8,
                        311,      0};
    Sample sample;
    assert_true(sampler_decode(record, 0, &sample));
    assert_true(sample.instruction == 0x401000 && sample.process == 70 && sample.thread == 77 &&
                sample.address == 0x5000);
    assert_true(sample.frame_pointer == 0x8000 && sample.stack_pointer == 0x7ff0 && sample.return_address == 0x402000);
    assert_true(sample.events == 250 && sample.latency_cycles == 311);
    record[0] = 0xffffffff81000000;
    assert_false(sampler_decode(record, 0, &sample));
}

static void a_commands_page_faults_are_sampled(G_GNUC_UNUSED void **state)
{
    const SampledEvent event = found("page-faults", 0, PMU_FOLDER);
    g_autoptr(Sampler) sampler = sampler_open(&event, "page-faults", NULL);
    if (!sampler)
        skip();
    g_auto(ProcessResult) result = {0};
    assert_true(process_run(&(ProcessRequest){.argv = (const char *const[]){"sh", "-c", ":", NULL}}, &result, NULL));
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(Sample));
    sampler_drain(sampler, samples);
    assert_in_range(samples->len, 1, result.usage.ru_minflt + result.usage.ru_majflt);
    assert_int_equal(sampler_lost(sampler), 0);
    const Sample *first = &g_array_index(samples, Sample, 0);
    assert_true(first->events == 1 && first->stack_pointer && (double)first->nanoseconds < 1e9 * clock_seconds());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intel_loads_are_encoded_as_the_kernel_describes_them),
        cmocka_unit_test(amd_loads_come_from_ibs),
        cmocka_unit_test(events_without_addresses_are_refused),
        cmocka_unit_test(a_record_gives_its_latency_and_period),
        cmocka_unit_test(a_commands_page_faults_are_sampled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
