# Installing and releasing. The Makefile includes this file.

PREFIX     ?= /usr/local
PLATFORMS  ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
MAINTAINER ?= $(shell git log -1 --format='%an <%ae>' 2>/dev/null)

.PHONY: install uninstall dist test-packaging test-wine

# The scripts take these from the environment, where no character needs quoting.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
dist: export MAINTAINER := $(MAINTAINER)

install: build ## Install under PREFIX, by default /usr/local
	@packaging/install bin

uninstall: ## Remove what install put under PREFIX
	@packaging/install --undo

dist: ## Put archives, Debian packages and checksums for PLATFORMS in dist/
	GO='$(GO)' LDFLAGS='$(LDFLAGS)' VERSION='$(VERSION)' packaging/dist $(PLATFORMS)

test-packaging: ripgrep ## Install errand in each way, and use it with the source gone
	$(GO) test -count=1 -timeout 30m -tags packaging ./test/packaging/...

WINE_PACKAGES ?= ./internal/interpreter ./plugins/fileio/...

test-wine: ## Run the Windows build's shell discovery and file tests under Wine
	GO='$(GO)' packaging/test-wine $(WINE_PACKAGES)
