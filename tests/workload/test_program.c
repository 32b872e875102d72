#include "base/files.h"
#include "support/support.h"
#include "trial/trial.h"

#include <glib/gstdio.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the sources in these lists span lines */
#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

static const char *const COMPILERS[] = {"gcc", "clang-19"};

/* Makes a new folder, with files given as name and text, the current one. */
static void enter(const char *const *files)
{
    g_autofree char *folder = temp_folder();
    for (; *files; files += 2)
        g_free(temp_file(folder, files[0], files[1]));
    assert_int_equal(g_chdir(folder), 0);
}

static Program *load(ProgramRequest request)
{
    g_autoptr(GError) error = NULL;
    Program *program = program_load(&request, &error);
    assert_no_error(error);
    return program;
}

static void assert_refused(ProgramRequest request, const char *part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program = program_load(&request, &error);
    g_autofree char *executable = program ? program_build(program, NULL, NULL, &error) : NULL;
    assert_error(error, ERROR_INPUT, part);
}

static void assert_run_prints(const Program *program, const char *executable, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_auto(ProcessResult) result = {0};
    program_run(program, &(ProgramRun){.executable = executable}, &result, &error);
    assert_no_error(error);
    assert_string_equal(result.out->str, expected);
}

static void assert_prints(ProgramRequest request, const char *expected)
{
    g_autoptr(Program) program = load(request);
    g_autoptr(GError) error = NULL;
    g_autofree char *executable = program_build(program, NULL, NULL, &error);
    assert_no_error(error);
    assert_run_prints(program, executable, expected);
}

static GStrv compile(const Program *program, BuildKind kind, const ProgramExtras *extras)
{
    g_autoptr(GError) error = NULL;
    GStrv files = program_compile(program, kind, extras, NULL, &error);
    assert_no_error(error);
    return files;
}

#define PRINT_ANSWER "int printf(const char *, ...);\nint answer(void);\nint main(void) { printf(\"%d\", answer()); }\n"

static void three_languages_assembly_and_an_archive_make_one_program(G_GNUC_UNUSED void **state)
{
    enter(WORDS(
        "main.c", PRINT_ANSWER, "-dash.cpp",
        "extern \"C\" int from_fortran(), in_assembly, in_archive;\n"
        "extern \"C\" int answer() { try { throw from_fortran(); } catch (int n) { return n + in_assembly + "
        "in_archive; } }",
        "f.f90", "integer function f() bind(c, name='from_fortran')\ncharacter(3) :: t = '100'\nread (t, *) f\nend\n",
        "data.S",
        "#define N 20\n.data\n.globl in_assembly\nin_assembly: .long N\n.section .note.GNU-stack,\"\",%progbits\n",
        "lib.c", "int in_archive = 3;"));
    g_auto(CommandRun) made = run_shell(".", "cc -c lib.c && ar rcs lib.a lib.o && ls");
    for (size_t i = 0; i < G_N_ELEMENTS(COMPILERS); i++)
        assert_prints((ProgramRequest){.sources = WORDS("main.c", "-dash.cpp", "f.f90", "data.S", "lib.a"),
                                       .cc = COMPILERS[i],
                                       .cflags = "-O1 -std=c11 -std=c++14 -std=f2008"},
                      "123");
    g_auto(CommandRun) after = run_shell(".", "ls");
    assert_string_equal(after.out, made.out);
}

static void compilers_go_together(G_GNUC_UNUSED void **state)
{
    static const char *const rows[][4] = {
        {"cc", "cc", "c++", "gfortran"},
        {"ccache gcc-12 -m64", "ccache gcc-12 -m64", "ccache g++-12 -m64", "ccache gfortran-12 -m64"},
        {"/opt/gcc-13/aarch64-linux-gnu-gcc", "/opt/gcc-13/aarch64-linux-gnu-gcc", "/opt/gcc-13/aarch64-linux-gnu-g++",
         "/opt/gcc-13/aarch64-linux-gnu-gfortran"},
        {"clang-19", "clang-19", "clang++-19", "gfortran"},
        {"clang++", "clang++", "clang++", "gfortran"},
        {"gfortran", "gcc", "g++", "gfortran"},
        {"wrapper", "wrapper", "wrapper", "wrapper"},
    };
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        for (Language language = LANGUAGE_C; language <= LANGUAGE_FORTRAN; language++) {
            g_auto(GStrv) cc = g_strsplit(rows[row][0], " ", -1), derived = language_compiler(language, words_of(cc));
            g_autofree char *text = g_strjoinv(" ", derived);
            assert_string_equal(text, rows[row][language + 1]);
        }
    }
}

static void fortran_modules_come_first_and_stale_ones_do_not_count(G_GNUC_UNUSED void **state)
{
    enter(WORDS("main.f90", "program p\nUSE :: &\n  & Middle, only: twice\nprint '(i0)', twice()\nend\n", "sub.f90",
                "submodule (middle) impl\ncontains\nmodule procedure twice\ntwice = 2 * n\nend procedure\nend\n",
                "middle.f90",
                "module middle ! the interface\nuse base\ninterface\nmodule integer function twice()\nend\nend "
                "interface\nend\n",
                "base.f", "      MODULE BASE\n      INCLUDE 'n.inc'\n      END\n", "inc/n.inc",
                "      INTEGER, PARAMETER :: N = 4\n"));
    g_auto(CommandRun) stale = run_shell(".", "gfortran -Iinc -c base.f");
    assert_status(stale, 0);
    const ProgramRequest request = {.sources = WORDS("main.f90", "sub.f90", "middle.f90", "base.f"),
                                    .cflags = "-g -I inc"};
    assert_prints(request, "8\n");
    g_free(temp_file(".", "inc/n.inc", "      INTEGER, PARAMETER :: N = 21\n"));
    assert_prints(request, "42\n");

    g_autoptr(Program) first = load(request), second = load(request);
    g_auto(GStrv) files = compile(first, BUILD_OBJECT, NULL), again = compile(second, BUILD_OBJECT, NULL);
    assert_true(g_strv_equal(words_of(files), words_of(again)));
}

static void edited_assembly_is_linked_whatever_the_user_asks_of_lto(G_GNUC_UNUSED void **state)
{
    enter(WORDS("main.c", PRINT_ANSWER, "answer.c", "int value = 1234;\nint answer(void) { return value; }"));
    for (size_t i = 0; i < G_N_ELEMENTS(COMPILERS); i++) {
        g_autoptr(Program) program = load((ProgramRequest){
            .sources = WORDS("main.c", "answer.c"), .cc = COMPILERS[i], .cflags = "-O2 -g -flto -Werror"});
        assert_true(program->uses_lto);
        g_auto(GStrv) files = compile(program, BUILD_ASSEMBLY, &(ProgramExtras){.flags = WORDS("-ffunction-sections")});
        const char *const objects[] = {"0.o", "1.o", NULL};
        g_autoptr(GError) error = NULL;
        for (unsigned unit = 0; unit < 2; unit++) {
            g_autofree char *original = read_file(NULL, files[unit]);
            g_autoptr(GString) text = g_string_new(original);
            assert_contains(original, unit == 0 ? ".main" : ".text.answer");
            g_string_replace(text, "\t1234", "\t4321", 0);
            program_assemble(program, unit, text->str, objects[unit], &error);
            assert_no_error(error);
        }
        assert_true(program_link(program, objects, NULL, "one", NULL) &&
                    program_link(program, objects, NULL, "two", NULL));
        assert_run_prints(program, "one", "4321");
        g_auto(CommandRun) same = run_shell(".", "cmp one two");
        assert_status(same, 0);
    }
}

static char *fingerprint(const char *header)
{
    enter(WORDS("main.c", "#include \"n.h\"\nint main(void) { return N; }", "n.h", header));
    g_autoptr(Program) program = load((ProgramRequest){.sources = WORDS("main.c")});
    g_auto(GStrv) files = compile(program, BUILD_ASSEMBLY, NULL);
    return program_fingerprint(program, words_of(files));
}

static void the_fingerprint_follows_the_code_and_not_its_folder(G_GNUC_UNUSED void **state)
{
    g_autofree char *first = fingerprint("#define N 1\n"), *moved = fingerprint("#define N 1 /* still */\n"),
                    *edited = fingerprint("#define N 2\n");
    assert_string_equal(first, moved);
    assert_string_not_equal(first, edited);
}

static void a_database_gives_each_source_its_flags_and_folder(G_GNUC_UNUSED void **state)
{
    enter(WORDS(
        "app/main.c", PRINT_ANSWER, "app/test.c", "int main(void) { return 1; }", "lib/answer.cc",
        "#include \"n.h\"\nextern \"C\" int answer() { return N + sizeof WORD; }\n#ifdef TEST\nint main() {}\n#endif\n",
        "build/include/n.h", "#define N 10\n", "build/compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"../lib/answer.cc\",\n"
        "  \"command\": \"c++ -Iinclude '-DWORD=\\\"a b\\\"' -pthread -MD -MF x.d -o x.o -c ../lib/answer.cc\"},\n"
        " {\"directory\": \".\", \"file\": \"../lib/answer.cc\", \"command\": \"c++ -fPIC -c ../lib/answer.cc\"},\n"
        " {\"directory\": \"../app\", \"file\": \"main.c\", \"arguments\": [\"cc\", \"-c\", \"main.c\"]},\n"
        " {\"directory\": \"../app\", \"file\": \"test.c\", \"arguments\": [\"cc\", \"-c\", \"test.c\"]}]\n"));
    ProgramRequest request = {.sources = WORDS("app/main.c", "lib"), .database = "build"};
    assert_prints(request, "14");
    g_free(temp_file(".", "build/include/n.h", "#define N 20\n"));
    assert_prints(request, "24");
    assert_false(g_file_test("build/x.d", G_FILE_TEST_EXISTS) || g_file_test("build/x.o", G_FILE_TEST_EXISTS));
    g_autoptr(Program) program = load(request);
    assert_true(g_strv_equal(words_of(program->toolchain->cflags), WORDS("-pthread")));

    assert_refused((ProgramRequest){.database = "build/compile_commands.json"},
                   "2 sources define main (main.c, test.c)");
    assert_refused((ProgramRequest){.sources = WORDS("other.c"), .database = "build"},
                   "other.c: is not in the database");
}

static void bad_input_gets_one_message(G_GNUC_UNUSED void **state)
{
    enter(WORDS("main.c", PRINT_ANSWER, "bad.c", "\nint x = ;", "bad.f90", "program p\nuse absent\nend\n", "torn.json",
                "[{\"directory\":\n\"/\", \"file\": \"a", "empty.json", "[]", "other.json", "{}"));
    assert_refused((ProgramRequest){0}, "nothing to build");
    assert_refused((ProgramRequest){.sources = WORDS("gone.c")}, "gone.c: there is no such file");
    assert_refused((ProgramRequest){.sources = WORDS("torn.json")}, "put the program's arguments in --run");
    assert_refused((ProgramRequest){.sources = WORDS("bad.c")}, "bad.c:2: expected expression");
    assert_refused((ProgramRequest){.sources = WORDS("bad.f90")}, "bad.f90:2: Cannot open module file");
    assert_refused((ProgramRequest){.sources = WORDS("main.c")}, "answer");
    assert_refused((ProgramRequest){.sources = WORDS("bad.f90"), .cc = "gcc-0"},
                   "bad.f90: gfortran-0: no such program");
    assert_refused((ProgramRequest){.sources = WORDS("main.c"), .arguments = "< in.txt"}, "--stdin");
    assert_refused((ProgramRequest){.sources = WORDS("main.c"), .arguments = "'open"}, "close its quotes");
    assert_refused((ProgramRequest){.database = "."}, "compile_commands.json: there is no such file");
    assert_refused((ProgramRequest){.database = "torn.json"}, "torn.json:2: ");
    assert_refused((ProgramRequest){.database = "empty.json"}, "lists no sources");
    assert_refused((ProgramRequest){.database = "other.json"}, "is not a list of entries");
}

#define ECHO                                                                                                           \
    "#include <stdio.h>\nint main(int argc, char **argv) {\n"                                                          \
    "  for (int i = 1; i < argc; i++) printf(\"[%s]\", argv[i]);\n"                                                    \
    "  if (argc == 2) return fputs(\"no good\\n\", stderr), 3;\n"                                                      \
    "  return putchar(getchar() + SHIFT), 0; }"

static void runs_and_trials_get_the_arguments_and_the_input(G_GNUC_UNUSED void **state)
{
    enter(WORDS("echo.c", ECHO, "in.txt", "a"));
    g_autoptr(Program) program =
        load((ProgramRequest){.sources = WORDS("echo.c"), .arguments = "\"it's $\" *.txt ''", .stdin_path = "in.txt"});
    g_autofree char *right = program_build(program, &(ProgramExtras){.flags = WORDS("-DSHIFT=0")}, NULL, NULL);
    g_autofree char *wrong = program_build(program, &(ProgramExtras){.flags = WORDS("-DSHIFT=1")}, NULL, NULL);
    assert_run_prints(program, right, "[it's $][in.txt][]a");

    g_autoptr(GError) error = NULL;
    g_autoptr(Trials) trials =
        trials_open_program(program, right, NULL, &(TrialSettings){.repeats = 1, .cpu = -1}, NULL, &error);
    assert_no_error(error);
    g_autofree char *command = program_command(program, wrong, NULL);
    Probe probe;
    assert_true(trials_probe(trials, &(Variant){.name = "wrong", .command = command}, 0, &probe, NULL));
    assert_int_equal(probe.verdict, VERDICT_WRONG);
    assert_contains(probe.detail, "got '[it's $][in.txt][]b'");

    program_run(program, &(ProgramRun){.executable = right, .arguments = WORDS("one")}, NULL, &error);
    assert_error(error, ERROR_FAILED, "exited with status 3 (no good)");
}

/* After training on `argument`, the section `cold` is in the assembly and `hot` is not. */
static void assert_cold(const Program *program, const char *argument, const char *cold, const char *hot)
{
    g_autoptr(GError) error = NULL;
    ProgramExtras extras = {.flags = WORDS("-ffunction-sections")};
    g_autofree char *profile =
        program_train(program, &extras, &(ProgramRun){.arguments = WORDS(argument)}, NULL, &error);
    assert_no_error(error);
    extras.profile = profile;
    g_auto(GStrv) files = compile(program, BUILD_ASSEMBLY, &extras);
    g_autofree char *assembly = read_file(NULL, files[0]);
    assert_contains(assembly, cold);
    assert_lacks(assembly, hot);
}

static void the_compiler_follows_the_run_that_it_was_trained_on(G_GNUC_UNUSED void **state)
{
    enter(WORDS("main.c",
                "volatile int n;\n__attribute__((noinline)) void left(void) { n++; }\n__attribute__((noinline)) void "
                "right(void) { n--; }\n"
                "int main(int c, char **v) { for (int i = 0; i < 100000; i++) *v[c - 1] == 'l' ? left() : right(); }"));
    for (size_t i = 0; i < G_N_ELEMENTS(COMPILERS); i++) {
        g_autoptr(Program) program =
            load((ProgramRequest){.sources = WORDS("main.c"), .cc = COMPILERS[i], .cflags = "-O2"});
        assert_cold(program, "l", ".text.unlikely.right,", ".text.unlikely.left,");
        assert_cold(program, "r", ".text.unlikely.left,", ".text.unlikely.right,");
    }
}

/* NOLINTEND(bugprone-suspicious-missing-comma) */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_languages_assembly_and_an_archive_make_one_program),
        cmocka_unit_test(compilers_go_together),
        cmocka_unit_test(fortran_modules_come_first_and_stale_ones_do_not_count),
        cmocka_unit_test(edited_assembly_is_linked_whatever_the_user_asks_of_lto),
        cmocka_unit_test(the_fingerprint_follows_the_code_and_not_its_folder),
        cmocka_unit_test(a_database_gives_each_source_its_flags_and_folder),
        cmocka_unit_test(bad_input_gets_one_message),
        cmocka_unit_test(runs_and_trials_get_the_arguments_and_the_input),
        cmocka_unit_test(the_compiler_follows_the_run_that_it_was_trained_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
