# Installs the program, and packs it as a tarball, a Debian package or a folder that carries its libraries.

PREFIX ?= /usr/local
# Not every shell expands the ~ of PREFIX=~/.local.
INSTALL_ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))

VERSION := $(shell sed -n 's/.*CACHETRIAL_VERSION "\(.*\)"/\1/p' harness/base/version.h)
RELEASE = cachetrial-$(VERSION)
BUNDLE = $(RELEASE)-$(shell uname -m)

PROGRAM_FILE = bin/cachetrial
MANUAL_FILE = share/man/man1/cachetrial.1
COMPLETION_FILE = share/bash-completion/completions/cachetrial
DOCUMENT_FOLDER = share/doc/cachetrial
# They keep their places, so that the manual's links hold. The program needs none of them.
DOCUMENTS = $(wildcard *.md docs cluster kernels suites results/reference plots/reference)

# $(call install_under,FOLDER)
define install_under
	install -D -m 755 $(BUILD)/cachetrial $(call quote,$1/$(PROGRAM_FILE))
	install -D -m 644 $(BUILD)/cachetrial.1 $(call quote,$1/$(MANUAL_FILE))
	install -D -m 644 packaging/completion.bash $(call quote,$1/$(COMPLETION_FILE))
	install -d $(call quote,$1/$(DOCUMENT_FOLDER))
	cp -R --parents $(DOCUMENTS) $(call quote,$1/$(DOCUMENT_FOLDER))
	chmod -R u=rwX,go=rX $(call quote,$1/$(DOCUMENT_FOLDER))
endef

.PHONY: install uninstall dist deb bundle

$(BUILD)/cachetrial.1: $(BUILD)/cachetrial packaging/manual.sh packaging/manual.awk packaging/manual-end.1
	$(call say,MAN,$@) rm -f $@ && packaging/manual.sh $< >$@

install: $(BUILD)/cachetrial.1
	$(call install_under,$(INSTALL_ROOT))

# File by file, so that whatever else was put among the documents stays.
uninstall:
	rm -f $(foreach file,$(PROGRAM_FILE) $(MANUAL_FILE) $(COMPLETION_FILE),$(call quote,$(INSTALL_ROOT)/$(file)))
	@folder=$(call quote,$(INSTALL_ROOT)/$(DOCUMENT_FOLDER)); [ -d "$$folder" ] || exit 0; \
	find $(DOCUMENTS) ! -type d -print0 | (cd "$$folder" && xargs -0 rm -f) && find "$$folder" -type d -empty -delete

dist:
	@[ -e .git ] || { echo 'make dist packs a commit, so it needs a git clone.' >&2; exit 2; }
	@git diff --quiet HEAD || echo 'Uncommitted changes are left out of the tarball.' >&2
	$(call say,TAR,$(BUILD)/$(RELEASE).tar.gz) mkdir -p $(BUILD) && \
	git -c tar.umask=022 archive --prefix=$(RELEASE)/ -o $(BUILD)/$(RELEASE).tar.gz HEAD

deb: $(BUILD)/cachetrial.1
	@rm -rf $(BUILD)/deb
	@$(call install_under,$(BUILD)/deb/debian/cachetrial/usr)
	@packaging/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)

bundle: $(BUILD)/cachetrial.1
	@rm -rf $(BUILD)/$(BUNDLE)
	@$(call install_under,$(BUILD)/$(BUNDLE))
	$(call say,PACK,$(BUILD)/$(BUNDLE)) packaging/bundle.sh $(BUILD)/$(BUNDLE) $(call quote,$(LLVM))
