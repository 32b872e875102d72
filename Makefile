BUILD ?= build
LLVM := /usr/lib/llvm-19
PACKAGES := glib-2.0 gio-2.0 hwloc isl gsl inih
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wcast-qual -Wwrite-strings -Wundef -Werror
HARNESS_FLAGS := -std=gnu17 -D_GNU_SOURCE -O2 -g -Iharness -isystem $(LLVM)/include \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
HARNESS_LIBS := $(shell pkg-config --libs $(PACKAGES)) -L$(LLVM)/lib -lclang -lpfm -lcsv -lm

SOURCES := $(filter-out harness/runtime/% harness/cli/%,$(shell find harness -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o $(BUILD)/version.o
EMBEDDED := $(sort $(shell find $(wildcard harness/runtime kernels suites) harness -type f ! -name '.*' \( -path 'harness/runtime/*' -o ! -path 'harness/*.[ch]' \)))
CLI := $(patsubst %.c,$(BUILD)/%.o,$(wildcard harness/cli/*.c))
SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TESTS := $(patsubst %.c,$(BUILD)/%,$(shell find tests -name 'test_*.c'))

.PHONY: all test
.SECONDARY:
all: $(BUILD)/cachetrial

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(HARNESS_FLAGS) -Itests -DBUILD_FOLDER='"$(BUILD)"' $(WARNINGS) -MMD -MP -c $< -o $@

$(BUILD)/embedded.o: $(EMBEDDED)
	mk/embed.sh $(EMBEDDED) | $(CC) -c -x assembler - -o $@

$(BUILD)/version.o:
	echo 'const char *version_commit(void) { return ""; }' | $(CC) -c -x c - -o $@

$(BUILD)/libcachetrial.a: $(OBJECTS)
	rm -f $@ && ar rcs $@ $^

$(BUILD)/cachetrial: $(CLI) $(BUILD)/libcachetrial.a
	$(CC) $^ $(HARNESS_LIBS) -o $@

$(TESTS): %: %.o $(SUPPORT) $(BUILD)/libcachetrial.a
	$(CC) $^ $(HARNESS_LIBS) -lcmocka -o $@

test: $(TESTS)
	@for test in $(TESTS); do $$test || exit 1; done

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
