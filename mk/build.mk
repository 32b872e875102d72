# Compiles and links the program, the tests and the benchmarks.

# To `make reproduce`, CC is the compiler on trial, which need not be able to build us.
HOST_CC = $(if $(filter reproduce verify,$(MAKECMDGOALS)),cc,$(CC))
WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wcast-qual -Wwrite-strings -Wundef
OPTIMISE = $(if $(SANITIZE),-O1 -fsanitize=address$(comma)undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer,-O2) -g

# These ask about packages that may not be there until `packages` has run, so each is worked out at its first use.
once = $(eval $1 := $$(shell $2))$($1)
MODULES = glib-2.0 gio-2.0 hwloc isl gsl inih zlib libelf libdw
LLVM = $(call once,LLVM,LLVM_PREFIX=$(call quote,$(LLVM_PREFIX)) mk/packages.sh --llvm)
unexport LLVM
MODULE_FLAGS = $(call once,MODULE_FLAGS,pkg-config --cflags $(MODULES))
MODULE_LIBS = $(call once,MODULE_LIBS,pkg-config --libs $(MODULES))

HOST_FLAGS = -std=gnu17 -D_GNU_SOURCE -Iharness -Itests -DBUILD_FOLDER='"$(BUILD)"' -isystem $(LLVM)/include \
	$(patsubst -I%,-isystem %,$(MODULE_FLAGS)) $(WARNINGS)
HOST_LIBS = $(MODULE_LIBS) -L$(LLVM)/lib -Wl,-rpath,$(LLVM)/lib -lclang -lLLVM -lpfm -lcsv -lm

files_in = $(sort $(shell find $(wildcard $1) /dev/null -type f ! -name '.*' ! -name '*~'))
objects_of = $(patsubst %.c,$(BUILD)/%.o,$1)

HARNESS_FILES := $(call files_in,harness)
TEST_FILES := $(call files_in,tests)
HOST_CODE := $(filter-out harness/runtime/%,$(filter %.c %.h,$(HARNESS_FILES)))
EMBEDDED := $(sort $(filter-out $(HOST_CODE),$(HARNESS_FILES)) $(call files_in,kernels suites))

CLI_SOURCES := $(filter harness/cli/%.c,$(HOST_CODE))
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES) %.h,$(HOST_CODE))
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
TEST_SOURCES := $(foreach path,$(filter %.c,$(TEST_FILES)),$(if $(filter test_%,$(notdir $(path))),$(path)))
BENCH_SOURCES := $(wildcard bench/bench_*.c)
HOST_SOURCES := $(CLI_SOURCES) $(LIBRARY_SOURCES) $(SUPPORT_SOURCES) $(TEST_SOURCES) $(BENCH_SOURCES)

TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
BENCH_PROGRAMS := $(BENCH_SOURCES:%.c=$(BUILD)/%)

# V=1 shows whole commands.
say = @$(if $(V),set -x,printf '  %-5s %s\n' $1 $2); mkdir -p $(@D);

# Writes its argument to the target only if that changes it, so that what depends on the target is rebuilt only then.
record = @mkdir -p $(@D); text=$(call quote,$1); [ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@

$(BUILD)/flags.txt: packages
	$(call record,$(HOST_CC) $(HOST_FLAGS) $(OPTIMISE))

$(BUILD)/files.txt: packages
	$(call record,$(HARNESS_FILES) $(EMBEDDED))

# `git archive` writes the commit into mk/commit.txt, for a tarball.
COMMIT = $(shell $(if $(wildcard .git),git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null, \
	grep -Eo '^[0-9a-f]{12}' mk/commit.txt))
$(BUILD)/version.c: packages
	$(call record,const char *version_commit(void) { return "$(COMMIT)"; })

$(BUILD)/version.o: $(BUILD)/version.c
	$(call say,CC,$<) $(HOST_CC) -c $< -o $@

$(BUILD)/embedded.o: $(EMBEDDED) mk/embed.sh $(BUILD)/files.txt
	$(call say,EMBED,$@) mk/embed.sh $(EMBEDDED) | $(HOST_CC) -c -x assembler - -o $@

$(call objects_of,$(HOST_SOURCES)): $(BUILD)/%.o: %.c $(BUILD)/flags.txt
	$(call say,CC,$<) $(HOST_CC) $(HOST_FLAGS) $(OPTIMISE) -MMD -MP -c $< -o $@

$(BUILD)/libcachetrial.a: $(call objects_of,$(LIBRARY_SOURCES)) $(BUILD)/embedded.o $(BUILD)/version.o
	$(call say,AR,$@) rm -f $@ && $(AR) rcs $@ $^

link = $(call say,LINK,$@) $(HOST_CC) $(OPTIMISE) $^ $(HOST_LIBS) $1 -o $@

$(BUILD)/cachetrial: $(call objects_of,$(CLI_SOURCES)) $(BUILD)/libcachetrial.a
	$(call link)

# Benchmarks take flags and print as commands do.
CLI_SHARED := harness/cli/options.c harness/cli/output.c

$(TEST_PROGRAMS): %: %.o $(call objects_of,$(SUPPORT_SOURCES) $(CLI_SHARED)) $(BUILD)/libcachetrial.a
	$(call link,-lcmocka)

$(BENCH_PROGRAMS): %: %.o $(call objects_of,$(CLI_SHARED)) $(BUILD)/libcachetrial.a
	$(call link)

-include $(HOST_SOURCES:%.c=$(BUILD)/%.d)
