# Each source has a stamp, so that lint runs in parallel and looks again only at what changed.

CLANG_FORMAT = clang-format-19
CLANG_TIDY = clang-tidy-19

ALL_CODE := $(filter %.c %.h %.cpp,$(HARNESS_FILES) $(TEST_FILES) $(call files_in,kernels bench))
LINT_STAMPS := $(patsubst %.c,$(BUILD)/lint/%.ok,$(filter %.c,$(ALL_CODE)))

# Generating code for a bundled program would mostly compile other people's sources.
LINT_STEP = $(if $(filter kernels/programs/% kernels/media/%,$<),-fsyntax-only,-S)

# A kernel is a lone function, as its user would write it, with no header to declare it.
LINT_FLAGS = $(HOST_FLAGS) $(if $(filter $<,$(HOST_SOURCES)),,-Wno-missing-prototypes)

# The VLIW model's C library has headers of its own, and the standard's signatures, some of which drop a const.
$(BUILD)/lint/harness/runtime/vliw/%.ok: LINT_FLAGS += -ffreestanding -Iharness/runtime/vliw/include -Wno-cast-qual \
	-Wno-write-strings

.PHONY: lint lint-format lint-layers format
lint: lint-format lint-layers $(LINT_STAMPS)
	@echo 'lint: no findings'

lint-format: packages
	@$(CLANG_FORMAT) --dry-run --Werror $(ALL_CODE)

lint-layers:
	@awk -f mk/layers.awk $(filter harness/%,$(ALL_CODE))

format: packages
	@$(CLANG_FORMAT) -i $(ALL_CODE)

# Warnings are errors only here, so that a newer compiler's new warning does not stop a user's build. clang-tidy adds
# clang's warnings to this compiler's.
$(BUILD)/lint/%.ok: %.c .clang-tidy mk/lint.mk $(BUILD)/flags.txt
	$(call say,LINT,$<) $(HOST_CC) $(LINT_FLAGS) -O2 -Werror -MMD -MP -MT $@ -MF $(@:.ok=.d) $(LINT_STEP) $< -o /dev/null
	@$(CLANG_TIDY) --quiet $< -- $(LINT_FLAGS) -fno-caret-diagnostics
	@touch $@

-include $(LINT_STAMPS:.ok=.d)
