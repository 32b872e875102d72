/* The model's C library and the bundled programs, against ordinary builds with this machine's C library. */
#include "strategy/preload_sweep.h"
#include "support/support.h"

#define LIBRARY_ARGUMENTS "-ab7 -x -c 8 -- -a 'one, two;;three'"

static const GString LIBRARY_INPUT = {.str = (char[]){"12 -9000000000\n+3 rest of it\nlast"}, .len = 33};

static Program *program_of(const char *folder, const char *source, const char *arguments)
{
    g_autoptr(GError) error = NULL;
    const ProgramRequest request = {.sources = (const char *[]){source, NULL},
                                    .cflags = "-O1 -fsigned-char",
                                    .arguments = arguments,
                                    .directory = folder};
    Program *program = program_load(&request, &error);
    assert_no_error(error);
    return program;
}

static GString *ordinary_output(const Program *program, const GString *input)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *executable = program_build(program, NULL, NULL, &error);
    assert_no_error(error);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, executable);
    words_add(builder, words_of(program->arguments));
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_auto(ProcessResult) result = {0};
    process_run(&(ProcessRequest){.argv = words_of(argv),
                                  .directory = program->directory,
                                  .input = input ? input->str : NULL,
                                  .input_bytes = input ? input->len : 0},
                &result, &error);
    assert_no_error(error);
    assert_true(process_succeeded(&result));
    return g_string_new_len(result.out->str, (gssize)result.out->len);
}

/* Under both strategies and three queues. Returns the output. */
static GString *assert_same_on_the_model(const Program *program, const GString *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Subject) subject = subject_of_program(program, input, &error);
    assert_no_error(error);
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(GArray) queues = queues_parse("0,1,8", NULL);
    const SweepRequest request = {
        subject, &machine, queues, (PreloadStrategy[]){PRELOAD_PAPER, PRELOAD_AUTO}, 2, .timeout_seconds = 0};
    g_autoptr(Sweep) sweep = sweep_run(&request, &error);
    assert_no_error(error);
    for (guint q = 0; q < queues->len; q++) {
        assert_true(sweep->schedules[2].runs[q]->cycles <= sweep->schedules[0].runs[q]->cycles);
        for (unsigned s = 0; s < sweep->count; s++)
            assert_int_equal(cycle_parts_sum(&sweep->schedules[s].runs[q]->total.parts),
                             sweep->schedules[s].runs[q]->cycles);
    }
    GString *expected = ordinary_output(program, input);
    const GString *found = sweep->schedules[0].made.simulation->out;
    assert_int_equal(found->len, expected->len);
    assert_memory_equal(found->str, expected->str, expected->len);
    return expected;
}

static char *folder_with_library_program(void)
{
    g_autofree char *path = project_path("tests/vliw/programs/library.inc"), *text = read_file(NULL, path);
    return folder_with(text);
}

static void the_c_library_does_what_this_machines_does(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with_library_program();
    g_autoptr(Program) program = program_of(folder, "in.c", LIBRARY_ARGUMENTS);
    g_autoptr(GString) output = assert_same_on_the_model(program, &LIBRARY_INPUT);
    assert_contains(output->str, "number = -9000000000\n");
    assert_true(g_str_has_suffix(output->str, "goodbye\n"));
}

static Program *bundled(const char *name, const char *arguments)
{
    g_autofree char *folder = project_path("kernels/media");
    return program_of(folder, name, arguments);
}

static GString *generated(const char *arguments)
{
    g_autoptr(Program) generator = bundled("generate.c", arguments);
    return ordinary_output(generator, NULL);
}

static GString *run_bundled(const char *name, const char *arguments, const GString *input)
{
    g_autoptr(Program) program = bundled(name, arguments);
    return assert_same_on_the_model(program, input);
}

static void both_decoders_give_the_same_picture(void **state)
{
    (void)state;
    g_autoptr(GString) jpeg = generated("jpeg 37 24"), png = generated("png 37 24");
    g_autoptr(GString) lossy = run_bundled("decode.c", NULL, jpeg), exact = run_bundled("decode.c", NULL, png);
    assert_int_equal(exact->len, strlen("P6\n37 24\n255\n") + (size_t)37 * 24 * 3);
    assert_int_equal(lossy->len, exact->len);
    size_t error = 0;
    for (size_t i = 0; i < exact->len; i++)
        error += (size_t)abs((guchar)lossy->str[i] - (guchar)exact->str[i]);
    assert_in_range(error, 1, 5 * exact->len);
}

static void the_encoder_predicts_later_frames(void **state)
{
    (void)state;
    g_autoptr(GString) one = generated("video 64 48 1"), three = generated("video 64 48 3");
    g_autoptr(Program) encoder = bundled("h263.c", "64 48 6");
    g_autoptr(GString) first = ordinary_output(encoder, one), all = assert_same_on_the_model(encoder, three);
    assert_true(first->len < one->len / 4);
    assert_true(all->len - first->len < 2 * (first->len * 2 / 3));
}

static void adpcm_keeps_the_sound_and_the_cipher_undoes_itself(void **state)
{
    (void)state;
    g_autoptr(GString) sound = generated("audio 3001"), heard = run_bundled("adpcm.c", NULL, sound);
    assert_int_equal(heard->len, sound->len);
    double signal = 0, noise = 0;
    for (size_t i = 0; i < sound->len / 2; i++) {
        const double sample = ((const gint16 *)(void *)sound->str)[i];
        const double error = ((const gint16 *)(void *)heard->str)[i] - sample;
        signal += sample * sample;
        noise += error * error;
    }
    assert_true(noise > 0 && signal > 100 * noise);

    g_autoptr(Program) cipher = bundled("cipher.c", "key");
    g_autoptr(GString) secret = assert_same_on_the_model(cipher, sound), plain = ordinary_output(cipher, secret);
    assert_false(g_string_equal(secret, sound));
    assert_true(g_string_equal(plain, sound));
}

/* `cc` builds the witness, which runs behind `wrapper`. */
static void assert_witness(const char *cc, const char *wrapper)
{
    g_autofree char *folder = folder_with_library_program();
    g_autofree char *sizes = temp_file(folder, "sizes.c",
                                       "_Static_assert(sizeof(long) + sizeof(void *) == 8 && (char)-1 < 0, \"\");\n"
                                       "_Static_assert(sizeof(struct { char c; long long l; }) == 16, \"\");\n");
    const VliwSources sources = {.sources = (const char *[]){"in.c", sizes, NULL}, .directory = folder};
    const SimulationRequest run = {(const char *[]){"one, two;;three", NULL}, LIBRARY_INPUT.str, LIBRARY_INPUT.len,
                                   .directory = folder};
    g_autoptr(GError) error = NULL;
    g_autoptr(VliwProgram) program = vliw_program_load(&sources, &error);
    assert_no_error(error);
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(Image) image = vliw_compile(program, &machine, NULL);
    g_autoptr(Simulation) simulation = vliw_simulate(image, &machine, &run, &error);
    g_autoptr(Toolchain) toolchain = toolchain_new(cc, "", NULL, &error);
    assert_no_error(error);
    NativeBuild build = {0};
    g_auto(ProcessResult) result = {0};
    if (native_build(&sources, toolchain, &build, &error) &&
        native_run(&build, (const char *[]){wrapper, NULL}, &run, &result, &error))
        native_agrees(&build, &run, &result, simulation, &error);
    assert_no_error(error);
    assert_true(build.has_model_sizes);
    g_free(build.executable);

    ((GString *)g_hash_table_lookup(simulation->files, "made"))->str[7] ^= 1;
    assert_false(native_agrees(&build, &run, &result, simulation, &error));
    assert_error(error, ERROR_FAILED, "made differs from byte 7, in line 1");
    g_clear_error(&error);
    g_string_append_c(simulation->out, '\n');
    assert_false(native_agrees(&build, &run, &result, simulation, &error));
    assert_error(error, ERROR_FAILED, "stdout differs");
}

static void the_native_build_has_the_models_sizes_and_notices_a_difference(void **state)
{
    (void)state;
    assert_witness("gcc", NULL);
}

static void so_it_does_on_aarch64(void **state)
{
    (void)state;
    g_autofree char *cc = g_find_program_in_path("aarch64-linux-gnu-gcc"),
                    *qemu = g_find_program_in_path("qemu-aarch64");
    if (!cc || !qemu) {
        g_clear_pointer(&cc, g_free);
        g_clear_pointer(&qemu, g_free);
        skip();
    }
    assert_witness(cc, qemu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_c_library_does_what_this_machines_does),
        cmocka_unit_test(both_decoders_give_the_same_picture),
        cmocka_unit_test(the_encoder_predicts_later_frames),
        cmocka_unit_test(adpcm_keeps_the_sound_and_the_cipher_undoes_itself),
        cmocka_unit_test(the_native_build_has_the_models_sizes_and_notices_a_difference),
        cmocka_unit_test(so_it_does_on_aarch64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
