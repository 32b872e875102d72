# Builds each tests/fuzz/fuzz_NAME.c with libFuzzer and the sanitizers, and runs it for FUZZ_SECONDS. What it learns stays
# in build/fuzz/NAME.corpus. An input that fails is left as build/fuzz/NAME-crash-*; build/fuzz/NAME runs it again.

FUZZ_CC = clang-19
FUZZ_SECONDS = 30
FUZZERS = $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))

FUZZ_FLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
# Only the parsers are built again. Being linked first, they take the place of the library's own.
FUZZED := $(wildcard $(addprefix harness/,assembly/*.c trace/probe/aarch64.c trace/probe/probe.c trace/probe/x86_*.c \
	cache/trace.c platform/caches.c workload/kernel_s*.c study/rule.c study/keys.c layout/layout_file.c table/*.c \
	search/*_column*.c search/space_file.c base/entries.c vliw/machine.c))
FUZZED_OBJECTS := $(FUZZED:%.c=$(BUILD)/fuzz/%.o)
FUZZ_PROGRAMS := $(FUZZERS:%=$(BUILD)/fuzz/%)
FUZZ_RUNS := $(FUZZERS:%=fuzz-%)

.PHONY: fuzz $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)

$(BUILD)/fuzz/%.o: %.c $(BUILD)/flags.txt
	$(call say,CC,$<) $(FUZZ_CC) $(HOST_FLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(FUZZ_PROGRAMS): $(BUILD)/fuzz/%: $(BUILD)/fuzz/tests/fuzz/fuzz_%.o $(FUZZED_OBJECTS) $(BUILD)/libcachetrial.a
	$(call say,LINK,$@) $(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(HOST_LIBS) -o $@

fuzz-assembly: $(BUILD)/fuzz/assembly.corpus/x86_64.s $(BUILD)/fuzz/assembly.corpus/aarch64.s
$(BUILD)/fuzz/assembly.corpus/%.s: tests/fuzz/seeds/assembly.cpp | packages
	$(call say,CC,$@) $(FUZZ_CC) --target=$*-linux-gnu -O2 -fno-verbose-asm -S $< -o $@

$(FUZZ_RUNS): fuzz-%: $(BUILD)/fuzz/%
	@mkdir -p $<.corpus; G_SLICE=always-malloc G_DEBUG=fatal-warnings $< -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
	    -artifact_prefix=$<- $<.corpus $(wildcard tests/fuzz/seeds/$*) >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@printf '  ok    %s (%s)\n' $* "$$(sed -n 's/^Done //p' $<.log)"

-include $(FUZZED_OBJECTS:.o=.d) $(FUZZERS:%=$(BUILD)/fuzz/tests/fuzz/fuzz_%.d)
