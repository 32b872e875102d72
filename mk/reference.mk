# The reference results: holding a run to them, redrawing their figures, and storing new ones. See docs/verify.md.

RUN =
RUNS =

# A run is given by its name or by its folder.
run_folder = $(call quote,$(if $(findstring /,$1),,results/)$1)

# Figures that a reference no longer has must not linger.
draw_references = for run in results/reference/*; do \
    [ -f "$$run/manifest.csv" ] || { echo 'There is no reference in results/reference; "make reference" stores one.' >&2; exit 2; }; \
    rm -rf "plots/$${run\#results/}"; $(BUILD)/cachetrial report "$$run" >/dev/null || exit; \
    echo "Drew plots/$${run\#results/}/index.html"; done

# The example of docs/compare.md.
draw_compilers = rm -rf plots/reference/compilers; [ ! -d results/reference/standard-clang ] || \
    $(BUILD)/cachetrial compare results/reference/standard results/reference/standard-clang \
    --out plots/reference/compilers >/dev/null

.PHONY: verify figures reference

verify: $(BUILD)/cachetrial | $(call goals,reproduce reference)
	$(BUILD)/cachetrial verify $(if $(RUN),$(call run_folder,$(RUN)),$(run_flags))

figures: $(BUILD)/cachetrial | $(call goals,reference)
	@$(draw_references)
	@$(draw_compilers)

reference: $(BUILD)/cachetrial | $(call goals,reproduce)
	$(if $(RUNS),,$(error Name the finished run and its repeats, as in: make reference RUNS='first second'))
	$(BUILD)/cachetrial reference $(foreach run,$(subst $(comma), ,$(RUNS)),$(call run_folder,$(run)))
	@$(draw_references)
	@$(draw_compilers)
