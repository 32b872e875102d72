# make            builds build/cachetrial
# make reproduce  runs the studies; takes PROFILE, SUITES, NAME, and CC and CFLAGS for the code on trial
# make verify     holds the run that those would name, or RUN, to results/reference
# make figures    redraws plots/reference; `make reference RUNS='A B'` stores new results
# make test       runs the tests; TESTS=stats picks those with that in their path
# make sanitize   runs them under AddressSanitizer and UndefinedBehaviorSanitizer
# make lint       checks format, layers, compiler warnings and clang-tidy; `make format` mends the first
# make bench      measures cachetrial against its peers; BENCHES picks like TESTS
# make install    installs under PREFIX (/usr/local) and DESTDIR; `make uninstall` undoes it
# make dist       packs the commit as a tarball; `make deb` builds a Debian package
# make bundle     makes a folder that carries its libraries, for accounts without root
# make fuzz       fuzzes the parsers for FUZZ_SECONDS each; FUZZERS="trace rule" picks some
# make clean      removes build/
#
# Each first installs the packages that it lacks, unless INSTALL=no. See docs/setup.md.

# Plain assignments, so that only the command line changes them: WSL, for one, exports the host name as NAME.
BUILD = build
PROFILE = standard
SUITES = all
NAME =
TESTS =
BENCHES =

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

.PHONY: all packages reproduce test sanitize bench clean help
.DELETE_ON_ERROR:
all: $(BUILD)/cachetrial

include mk/build.mk
include mk/lint.mk
include mk/install.mk
include mk/fuzz.mk

comma := ,
quote = '$(subst ','\'',$1)'
is_given = $(filter command% environment%,$(origin $1))
goals = $(filter $1,$(MAKECMDGOALS))
matching = $(if $1,$(foreach path,$2,$(if $(findstring $1,$(path)),$(path))),$2)
run_flags = --profile $(call quote,$(PROFILE)) $(if $(NAME),--name $(call quote,$(NAME))) \
	$(if $(call is_given,CC),--cc $(call quote,$(CC))) $(if $(call is_given,CFLAGS),--cflags $(call quote,$(CFLAGS)))

include mk/reference.mk

packages:
	@INSTALL=$(call quote,$(INSTALL)) HOST_CC=$(call quote,$(HOST_CC)) mk/packages.sh build $(MAKECMDGOALS)

# Whatever is timed waits for the other goals, so that the machine is quiet.
reproduce: $(BUILD)/cachetrial | $(call goals,test sanitize lint bench)
	$(BUILD)/cachetrial run $(strip $(subst $(comma), ,$(SUITES))) $(run_flags)

test: $(BUILD)/cachetrial $(call matching,$(TESTS),$(TEST_PROGRAMS))
	@mk/run-tests.sh $(filter $(TEST_PROGRAMS),$^)

sanitize: | packages $(call goals,test)
	@$(MAKE) test BUILD=$(BUILD)/sanitize SANITIZE=yes

bench: $(BUILD)/cachetrial $(call matching,$(BENCHES),$(BENCH_PROGRAMS)) | $(call goals,test sanitize lint)
	@status=0; for program in $(filter $(BENCH_PROGRAMS),$^); do \
	    echo "== $$program"; $$program || status=1; \
	done; exit $$status

clean:
	rm -rf $(BUILD)

help:
	@sed -n '/^$$/q; s/^# \?//p' Makefile
