#include "cache/trace.h"
#include "support/support.h"

#include <inttypes.h>
#include <string.h>

static void collect(void *accesses, const MemoryAccess *batch, size_t count)
{
    g_array_append_vals(accesses, batch, (guint)count);
}

static GArray *read_trace(const char *text, bool skips_bad_lines, GError **error)
{
    g_autofree char *path = temp_file(NULL, "trace", text);
    g_autoptr(GArray) accesses = g_array_new(false, false, sizeof(MemoryAccess));
    const TraceRequest request = {.path = path, .skips_bad_lines = skips_bad_lines};
    return trace_read(&request, collect, accesses, error) ? g_steal_pointer(&accesses) : NULL;
}

static void assert_reads_as(const char *text, bool skips_bad_lines, const MemoryAccess *expected, size_t count)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) accesses = read_trace(text, skips_bad_lines, &error);
    assert_no_error(error);
    assert_int_equal(accesses->len, count);
    assert_memory_equal(accesses->data, expected, count * sizeof *expected);
}

static const char *pick(GRand *random, const char *usual, const char *other)
{
    return g_rand_int_range(random, 0, 4) ? usual : other;
}

/* `labels` has a letter for each AccessType, and `size_format` is NULL for din. */
static MemoryAccess append_random_record(GRand *random, GString *text, const char *labels, const char *size_format)
{
    MemoryAccess access = {((guint64)g_rand_int(random) << 32 | g_rand_int(random)) >> g_rand_int_range(random, 0, 64),
                           size_format ? 1 + g_rand_int(random) % (g_rand_boolean(random) ? 9 : 600) : 1, ACCESS_READ};
    do
        access.type = (AccessType)g_rand_int_range(random, 0, ACCESS_TYPES);
    while (labels[access.type] == '-');
    const size_t start = text->len;
    g_string_append_printf(text, "%s%c%s%s%0*" PRIx64, pick(random, "", pick(random, " ", "\t  ")), labels[access.type],
                           pick(random, " ", pick(random, "  ", "\t")), pick(random, "", "0x"),
                           g_rand_int_range(random, 1, 17), access.address);
    if (size_format)
        g_string_append_printf(text, *size_format == ',' ? "%s%u" : "%s%x", size_format, access.bytes);
    const bool is_upper = g_rand_boolean(random);
    for (char *at = text->str + start; is_upper && *at; at++)
        *at = g_ascii_toupper(*at);
    g_string_append(text, pick(random, "", "  "));
    return access;
}

/* Each is several buffers long, so that records and CRLFs fall across their ends. */
static void any_spelling_reads_back_and_keeps_count_of_lines(G_GNUC_UNUSED void **state)
{
    static const char *const formats[][2] = {
        {"lsmi", ","}, {"lsmi", ", "}, {"01-2", NULL}, {"rw-i", " "}, {"rw-i", "\t0x"}};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(formats) * G_N_ELEMENTS(line_ends); i++) {
        const char *const *format = formats[i / G_N_ELEMENTS(line_ends)],
                          *line_end = line_ends[i % G_N_ELEMENTS(line_ends)];
        g_autoptr(GString) text = g_string_new(i % 2 ? "\xEF\xBB\xBF" : "");
        g_autoptr(GArray) expected = g_array_new(false, false, sizeof(MemoryAccess));
        enum { LINES = 60000 };
        for (int line = 1; line <= LINES; line++) {
            if (line % 97 == 0) {
                g_string_append(text, pick(random, "", pick(random, " \t", "# a comment")));
            } else {
                const MemoryAccess access = append_random_record(random, text, format[0], format[1]);
                g_array_append_val(expected, access);
            }
            g_string_append(text, line < LINES ? line_end : "");
        }
        assert_reads_as(text->str, false, (const void *)expected->data, expected->len);

        g_string_append_printf(text, "%soops%s", line_end, line_end);
        g_autoptr(GError) error = NULL;
        assert_null(read_trace(text->str, false, &error));
        assert_error(error, ERROR_INPUT, "trace:60001: 'oops' does not start with");
    }
}

/* Lackey's own spelling has a quick path, which a blank at the end of the line avoids. */
static void a_record_with_any_byte_changed_reads_the_same_on_both_paths(G_GNUC_UNUSED void **state)
{
    static const char *const records[] = {"I  0401ab70,3", " S 1fff000d78,8"};
    static const char bytes[] = " \t,/01:9@AFG`fgILlMSi\x10\xB1";
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        for (size_t at = 0; records[i][at]; at++) {
            for (const char *byte = bytes; *byte; byte++) {
                g_autofree char *record = g_strdup(records[i]);
                record[at] = *byte;
                g_autofree char *quick = g_strdup_printf(" L 0,1\n%s\n%64s\n", record, "");
                g_autofree char *slow = g_strdup_printf(" L 0,1\n%s \n", record);
                g_autoptr(GArray) expected = read_trace(slow, true, NULL);
                assert_reads_as(quick, true, (const void *)expected->data, expected->len);
            }
        }
    }
}

static void a_programs_output_in_valgrinds_log_is_passed_over(G_GNUC_UNUSED void **state)
{
    static const MemoryAccess expected[] = {{0x401ab70, 3, ACCESS_FETCH},
                                            {0x1fff000d78, 8, ACCESS_WRITE},
                                            {0x401ab73, 5, ACCESS_FETCH},
                                            {0x4000, 16, ACCESS_MODIFY}};
    g_autofree char *dots = g_strnfill(400000, '.');
    g_autofree char *text = g_strconcat("==7== Lackey\n0 12\nI  0401ab70,3\nI am done\n1 2 3\nworking S 1fff000d78,8\n"
                                        "--7-- warning\n",
                                        dots, "I  0401ab73,5\n## M 00004000,16\n==7== \nbye", NULL);
    assert_reads_as(text, false, expected, G_N_ELEMENTS(expected));
}

static void din_takes_comments_and_skips_bad_lines_on_request(G_GNUC_UNUSED void **state)
{
    static const MemoryAccess expected[] = {{0x10, 1, ACCESS_READ}, {G_MAXUINT64, 1, ACCESS_WRITE}};
    assert_reads_as("0 10 first\n1 ffffffffffffffff 4\n", false, expected, 2);
    assert_reads_as("label address\n0 10\n4 0\n1 ffffffffffffffff\n2 ", true, expected, 2);
}

static void a_bad_line_is_named_with_its_cause(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"", "trace: no accesses"},
        {"==1== Lackey\n==1== Counted 1 call\n", "--trace-mem=yes"},
        {"address,size\n", "trace:1: 'address,size' is not a record of lackey"},
        {"==1== Lackey\nI  0401ab70,3\n L 04zz,8\n", "trace:3: ' L 04zz,8' has no address"},
        {"==1== Lackey\nI  0401ab70,3\n L 0401", "trace:3: ' L 0401' is cut off"},
        {" L 10,4\n L 10\n", "trace:2: ' L 10' does not end in a size"},
        {" L 10,0\n", "trace:1: ' L 10,0' does not end in a size"},
        {" L 10,18446744073709551620\n", "size of 1 to 65536 bytes"},
        {" L 10,4\n0 10\n", "trace:2: '0 10' does not start with I, L, S or M"},
        {"0 10\r\n\r\n4 0\r\n", "trace:3: '4 0' does not start with 0 (read)"},
        {"0 10000000000000000\n", "1 to 16 hexadecimal digits"},
        {"0 0x\n", "has no address"},
        {"r 10\n", "does not end in a size"},
        {"w ffffffffffffffff 2\n", "past the end of the address space"},
        {"0 10\n\033[2J\n", "'\\033[2J'"},
        {"BZh91AY", "trace:1: the file is compressed with bzip2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(read_trace(cases[i][0], false, &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_spelling_reads_back_and_keeps_count_of_lines),
        cmocka_unit_test(a_record_with_any_byte_changed_reads_the_same_on_both_paths),
        cmocka_unit_test(a_programs_output_in_valgrinds_log_is_passed_over),
        cmocka_unit_test(din_takes_comments_and_skips_bad_lines_on_request),
        cmocka_unit_test(a_bad_line_is_named_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
