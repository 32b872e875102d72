#include "assembly/arrange.h"
#include "assembly/edit.h"
#include "assembly/isa.h"
#include "assembly/reach.h"
#include "support/support.h"

static Assembly *read_function(Isa isa, const char *body)
{
    g_autofree char *text = g_strconcat("\t.text\n\t.type f, %function\nf:\n", body, "\t.size f, .-f\n", NULL);
    return assembly_read(text, isa);
}

static const AsmLine *find_line(const Assembly *assembly, const char *name)
{
    for (unsigned i = 0; i < assembly->line_count; i++)
        if (g_str_equal(assembly->lines[i].name, name))
            return &assembly->lines[i];
    fail_msg("no line has %s", name);
    return NULL;
}

static void statements_lose_only_their_comments(G_GNUC_UNUSED void **state)
{
    g_autoptr(Assembly) assembly = assembly_read("a: b : nop; lock xacquire addl $'#', (%rax) # why\n"
                                                 "\t.string \"x;#\\\"y\" /* over\n two lines */\n\"c d\": ret",
                                                 ISA_X86_64);
    g_autoptr(AsmEdit) edit = asm_edit_new(assembly);
    g_autofree char *text = asm_edit_write(edit);
    assert_string_equal(
        text, "a:\nb:\n\tnop\n\tlock xacquire addl\t$'#', (%rax)\n\t.string\t\"x;#\\\"y\"\n\"c d\":\n\tret\n");
    assert_string_equal(find_line(assembly, "addl")->prefix, "lock xacquire");

    g_autoptr(Assembly) arm = assembly_read("# a comment\n\tmov w0, #1 // =0x1\n", ISA_AARCH64);
    assert_int_equal(arm->line_count, 1);
    assert_string_equal(arm->lines[0].operands, "w0, #1");
}

static void blocks_start_at_labels_that_are_used_and_after_branches(G_GNUC_UNUSED void **state)
{
    g_autoptr(Assembly) assembly = read_function(ISA_X86_64, "\t.loc 1 7 0\n\ttestl %edi, %edi\n\tje .L3\n"
                                                             ".L2:\n\tcall g@PLT\n.LVL1:\n\t.loc 1 9 0\n\tdecl %ebx\n"
                                                             "\tjne .L2\n.L3:\n\tjmp *%rax\n"
                                                             "\t.section .rodata\n.L4:\n\t.long .L5-.L4\n\t.text\n"
                                                             ".L5:\n\tret\n\tint3\n");
    const AsmFunction *function = &assembly->functions[0];
    assert_null(function->fixed);
    assert_int_equal(function->block_count, 4);
    const unsigned expected[][3] = {{2, 1, 2}, {1, 2, 3}, {ASM_NONE, ASM_NONE, 1}, {ASM_NONE, ASM_NONE, 2}};
    for (unsigned b = 0; b < 4; b++) {
        assert_int_equal(function->blocks[b].taken, expected[b][0]);
        assert_int_equal(function->blocks[b].next, expected[b][1]);
        assert_int_equal(function->blocks[b].instructions, expected[b][2]);
        assert_int_equal(function->blocks[b].is_address_taken, b == 3);
    }
    assert_string_equal(assembly->lines[find_line(assembly, "decl")->loc].operands, "1 9 0");
    assert_int_equal(find_line(assembly, ".long")->function, ASM_NONE);
    assert_true(isa_flags_live(assembly, function, function->blocks[2].first));
    assert_false(isa_flags_live(assembly, function, 0));
}

/* gcc writes its own labels between the end of the user's text and its NO_APP. */
static void inline_assembly_neither_starts_nor_ends_a_block(G_GNUC_UNUSED void **state)
{
    g_autoptr(Assembly) assembly =
        read_function(ISA_X86_64, "#APP\n# 3 \"a.c\" 1\n1: pause; jne 1b\n# 0 \"\" 2\n.L2:\n#NO_APP\n\tjmp .L2\n");
    assert_null(assembly->functions[0].fixed);
    assert_int_equal(assembly->functions[0].block_count, 2);
    assert_true(assembly->functions[0].blocks[0].has_inline);
    assert_int_equal(assembly->functions[0].blocks[1].taken, 1);
}

static void what_is_not_understood_fixes_its_function(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {
        {"\tjrcxz .L1\n.L1:\n\tret\n", "no long form"},
        {"\tcall .L1\n.L1:\n\tret\n", "its own middle"},
        {"\tjmp .L1+1\n.L1:\n\tnop\n\tret\n", "computed distance"},
        {"\tjmp .+2\n\tret\n", "counts bytes"},
        {"#APP\n.pushsection .notes\n.popsection\n#NO_APP\n\tret\n", "changes section"},
        {"\t.cfi_startproc\n\t.cfi_escape 0x99\n\tret\n\t.cfi_endproc\n", "call-frame"},
        {"\t.cfi_startproc\n\t.cfi_lsda 27, elsewhere\n\tret\n\t.cfi_endproc\n", "exception table"},
        {"\tleaq .L1(%rip), %rax\n\tret\n.L1:\n\t.long 5\n", "data among"},
        {"\tnop\n.L1:\n\tret\n\t.section sites\n\t.quad .L1\n\t.text\n", "unusual table"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Assembly) assembly = read_function(ISA_X86_64, cases[i][0]);
        assert_non_null(assembly->functions[0].fixed);
        assert_contains(assembly->functions[0].fixed, cases[i][1]);
    }
}

static void a_file_that_is_cut_anywhere_is_still_read(G_GNUC_UNUSED void **state)
{
    static const char text[] =
        "\t.section .text.f,\"axG\",@progbits,f,comdat\n\t.type f,@function\nf:\n"
        "\t.cfi_startproc\n\t.cfi_lsda 27,.LT\n.LB:\n\tcall g /* c */\n.LE:\n\t.cfi_def_cfa 6, 16\n"
        "\tmovb $'\\n', %al\n.LP:\n\tret\n\t.cfi_endproc\n\t.size f,.-f\n"
        "\t.section .gcc_except_table\n.LT:\n\t.byte 255\n\t.byte 255\n\t.byte 1\n"
        "\t.uleb128 .LZ-.LA\n.LA:\n\t.uleb128 .LB-f\n\t.uleb128 .LE-.LB\n\t.uleb128 .LP-f\n"
        "\t.byte 0\n.LZ:";
    for (size_t length = 0; length < sizeof text; length++) {
        g_autofree char *part = g_strndup(text, length);
        g_autoptr(Assembly) assembly = assembly_read(part, ISA_X86_64);
        assert_int_equal(assembly->function_count > 0 && !assembly->functions[0].fixed, length == sizeof text - 1);
    }
}

static void steps_that_would_lose_code_are_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(Assembly) assembly = read_function(ISA_X86_64, "\tje .L1\n\tnop\n.L1:\n\tret\n");
    const AsmFunction *function = &assembly->functions[0];
    assert_null(asm_steps_fault(assembly, function, (AsmStep[]){{0}, {.block = 2}, {.block = 1}}, 3, 2));
    assert_non_null(asm_steps_fault(assembly, function, (AsmStep[]){{0}, {.block = 2}}, 2, 2));
    assert_non_null(asm_steps_fault(assembly, function, (AsmStep[]){{.block = 1}, {0}, {.block = 2}}, 3, 3));
    assert_non_null(asm_steps_fault(assembly, function, (AsmStep[]){{0}, {.block = 1}, {.block = 3}}, 3, 3));
}

static void only_branches_out_of_reach_are_lengthened(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = asm_keep_in_reach(g_strdup("\t.type f, %function\nf:\n\ttbz w0, 3, .L1\n\tb.eq .L1\n\tret\n"
                                                       "\t.skip 32768\n.L1:\n\tret\n\t.size f, .-f\n"),
                                              ISA_AARCH64, NULL);
    assert_contains(text, "\ttbnz\tw0, 3, .Lpast2\n\tb\t.L1\n.Lpast2:\n\tb.eq\t.L1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements_lose_only_their_comments),
        cmocka_unit_test(blocks_start_at_labels_that_are_used_and_after_branches),
        cmocka_unit_test(inline_assembly_neither_starts_nor_ends_a_block),
        cmocka_unit_test(what_is_not_understood_fixes_its_function),
        cmocka_unit_test(a_file_that_is_cut_anywhere_is_still_read),
        cmocka_unit_test(steps_that_would_lose_code_are_refused),
        cmocka_unit_test(only_branches_out_of_reach_are_lengthened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
