/* What is noted of instructions that this machine may not have. The expected sizes are the architecture manuals'. */
#include "base/process.h"
#include "support/support.h"
#include "trace/probe/probe.h"

#include <string.h>

typedef const char *const Case[2];

static char *probed(const char *body, Isa isa)
{
    g_autofree char *text = g_strdup_printf("\t.text\n\t.type f, %%function\nf:\n\t%s\n\t.size f, .-f\n", body);
    return probe_insert(text, isa, false, NULL);
}

/* A word for each record, from the table of probes: a letter for the kind unless it is plain, then type and bytes. */
static char *summary(const char *text)
{
    static const char *const kinds[] = {
        [SITE_ACCESS] = "",  [SITE_CALL] = "call:", [SITE_LANE] = "lane:", [SITE_MASKED] = "masked:",
        [SITE_RUN] = "run:", [SITE_COPY] = "copy:", [SITE_UNKNOWN] = "?"};
    GString *words = g_string_new(NULL);
    for (const char *entry = text; (entry = strstr(entry, "\t.byte")); entry++) {
        g_auto(GStrv) fields = g_strsplit(entry + strlen("\t.byte"), ",", 4);
        const char *kind = kinds[g_ascii_strtoull(fields[0], NULL, 10)];
        if (kind)
            g_string_append_printf(words, "%s%s%c%s", words->len ? " " : "", kind, "rwm"[*fields[1] - '0'], fields[2]);
    }
    return g_string_free(words, false);
}

static void check_all(const Case *cases, size_t count, Isa isa, const char *target)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = probed(cases[i][0], isa), *found = summary(text);
        if (strcmp(found, cases[i][1]) != 0)
            fail_msg("%s: %s, not %s", cases[i][0], found, cases[i][1]);
        g_string_append_printf(all, "%s\n\t", cases[i][0]);
    }
    g_autofree char *text = probed(all->str, isa);
    const char *argv[] = {
        "clang-19",  target, isa == ISA_AARCH64 ? "-march=armv8.2-a+sve" : "-O0", "-c", "-x", "assembler", "-", "-o",
        "/dev/null", NULL};
    g_autoptr(GError) error = NULL;
    g_free(process_output(&(ProcessRequest){.argv = argv, .input = text}, &error));
    assert_no_error(error);
}

static void x86_instructions_are_noted_with_their_sizes(G_GNUC_UNUSED void **state)
{
    static Case cases[] = {
        {"leaq 8(%rax), %rbx", ""},
        {"prefetcht0 (%rax)", ""},
        {"movq x@GOTPCREL(%rip), %rax", ""},
        {"movzwl x+2(%rip), %eax", "r2"},
        {"movslq (%r8,%r9,4), %r10", "r4"},
        {"addw $1, (%rax)", "m2"},
        {"shlq %cl, (%rax)", "m8"},
        {"cmpb $0, (%rax)", "r1"},
        {"cmovl (%rax), %rbx", "r8"},
        {"setne (%rax)", "w1"},
        {"lock; xaddl %eax, (%rdx)", "m4"},
        {"movl %eax, %fs:x@tpoff(,%rdx,4)", "w4"},
        {"pushq 8(%rax)", "r8 w8"},
        {"call *16(%rax)", "r8 call:w8"},
        {"fldt 8(%rsp)", "r10"},
        {"fistpll (%rsp)", "w8"},
        {"rep stosq", "run:w8"},
        {"rep;movsb (%rsi), %es:(%rdi)", "copy:r1"},
        {"movsd (%rax), %xmm0", "r8"},
        {"movhps %xmm0, (%rax)", "w8"},
        {"pminsd (%rax), %xmm0", "r16"},
        {"cvttsd2sil (%rax), %eax", "r8"},
        {"vcvtsi2sdl (%rax), %xmm0, %xmm0", "r4"},
        {"vcvtps2pd (%rax), %ymm0", "r16"},
        {"vcvtpd2psy (%rax), %xmm0", "r32"},
        {"vpmovzxbd (%rax), %ymm0", "r8"},
        {"vbroadcastss (%rax), %ymm0", "r4"},
        {"vextractf128 $1, %ymm0, (%rax)", "w16"},
        {"vfmadd231ss (%rax), %xmm1, %xmm0", "r4"},
        {"vmaskmovpd %ymm0, %ymm1, (%rax)", "masked:w8"},
        {"vgatherqpd %xmm2, (%rax,%xmm1,8), %xmm0", "lane:r8 lane:r8"},
        {"vaddpd (%rax){1to8}, %zmm1, %zmm0", "r8"},
        {"vmovdqu64 %zmm17, -64(%rax)", "w64"},
        {"vmovdqu8 (%rax), %zmm0{%k1}{z}", "masked:r1"},
        {"vmovups %zmm0, (%rax) {%k2}", "masked:w4"},
        {"vpmovqd %zmm0, (%rax)", "w32"},
        {"vinserti32x8 $1, (%rax), %zmm0, %zmm0", "r32"},
        {"vpscatterqd %xmm0, x(,%xmm20,4){%k1}", "lane:w4 lane:w4"},
        {"kmovw %k1, (%rax)", "w2"},
    };
    check_all(cases, G_N_ELEMENTS(cases), ISA_X86_64, "--target=x86_64-linux-gnu");
}

static void aarch64_instructions_are_noted_with_their_sizes(G_GNUC_UNUSED void **state)
{
    static Case cases[] = {
        {"prfm pldl1keep, [x0]", ""},
        {"ldr x0, [x0, :got_lo12:x]", ""},
        {"ldr d0, [x1, #:lo12:x]", "r8"},
        {"ldrsh w0, [x1, w2, sxtw 1]", "r2"},
        {"strb w0, [x1], 1", "w1"},
        {"ldr q0, [sp, 32752]", "r16"},
        {"stp q0, q1, [x0, -32]!", "w32"},
        {"ldpsw x0, x1, [x2]", "r8"},
        {"ld3 {v0.4s - v2.4s}, [x0]", "r48"},
        {"st1 { v0.s }[1], [x0]", "w4"},
        {"ld1r {v0.2d}, [x0]", "r8"},
        {"ldaddal w0, w1, [x2]", "m4"},
        {"ldaxr x0, [x1]\n\tadd x0, x0, 1\n\tstlxr w2, x0, [x1]", "m8"},
        {"bl __aarch64_cas4_acq_rel", "m4 call:w0"},
        {"ld1w {z0.s}, p1/z, [x0, x1, lsl 2]", "run:r4"},
        {"st1d z0.d, p0, [x0, #1, mul vl]", "run:w8"},
        {"ld1d z0.d, p0/z, [x0, z1.d, lsl 3]", "?r0"},
    };
    check_all(cases, G_N_ELEMENTS(cases), ISA_AARCH64, "--target=aarch64-linux-gnu");
}

static void what_only_looks_like_an_instruction_is_an_unknown_access(G_GNUC_UNUSED void **state)
{
    static const struct {
        Isa isa;
        const char *body;
    } cases[] = {{ISA_X86_64, "gather (%rax)"},       {ISA_X86_64, "vgatherdps %ymm1, (%rax), %ymm0"},
                 {ISA_AARCH64, "ldr x0, []"},         {ISA_AARCH64, "ld1.4s {v0}, [x0]"},
                 {ISA_AARCH64, "ld2 {v0.4s-}, [x0]"}, {ISA_AARCH64, "ld1w z0.s, , [x0]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = probed(cases[i].body, cases[i].isa), *found = summary(text);
        assert_string_equal(found, "?r0");
    }
    g_autofree char *text = probed("v (%rax)", ISA_X86_64), *found = summary(text);
    assert_string_equal(found, "m8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86_instructions_are_noted_with_their_sizes),
        cmocka_unit_test(aarch64_instructions_are_noted_with_their_sizes),
        cmocka_unit_test(what_only_looks_like_an_instruction_is_an_unknown_access),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
