# `make help` lists the targets.

GO       ?= go
TOOLS    := $(CURDIR)/.build/tools
COMMANDS := ./host/cmd/... ./plugins/cmd/...

# With no tag, the version is the one that `go install` gives the same commit.
BUILDINFO := github.com/errand/errand/internal/buildinfo
VERSION   ?= $(shell git describe --tags --match 'v*' --dirty 2>/dev/null || \
               TZ=UTC0 git log -1 --abbrev=12 --date=format-local:%Y%m%d%H%M%S --format=v0.0.0-%cd-%h 2>/dev/null)
COMMIT    ?= $(shell git rev-parse --short=12 HEAD 2>/dev/null)
LDFLAGS   := -X $(BUILDINFO).version=$(VERSION) -X $(BUILDINFO).commit=$(COMMIT)

export CGO_ENABLED := 0

.PHONY: build run test test-race test-sandbox test-language-servers language-servers test-interop test-clients test-browser pictures soak bench lint cross generate check-proto ripgrep direnv clean help

build: ## Put errand and its plugins in bin/
	$(GO) build -ldflags '$(LDFLAGS)' -o bin/ $(COMMANDS)

run: build ripgrep ## Run a command in this repository through errand
	bin/errand --config config.hcl exec 'go version && ls'

test: ripgrep direnv ## Run the tests
	$(GO) test -count=1 -timeout 20m ./...

test-race: ripgrep direnv ## Run the tests, and the binaries under them, with the race detector
	CGO_ENABLED=1 $(GO) build -race -o .build/race/ $(COMMANDS)
	CGO_ENABLED=1 ERRAND_TEST_BIN=$(CURDIR)/.build/race GORACE=atexit_sleep_ms=0 $(GO) test -race -count=1 -timeout 30m ./...

# An ordinary user runs these too, so the toolchains must be the system's own.
test-sandbox: ripgrep ## Do real work in the sandbox with Go, Node, Python, Java and cargo
	@export PATH=/usr/bin:/bin:/usr/sbin:/sbin; \
	scripts/ensure-package curl curl && scripts/ensure-package npm nodejs npm && scripts/ensure-package python3 python3 && \
	scripts/ensure-package javac default-jdk-headless && scripts/ensure-package cargo cargo
	$(GO) test -count=1 -timeout 20m -tags toolchains ./test/sandbox

test-language-servers: language-servers ## Use the code tools with gopls, typescript-language-server and pyright
	$(GO) test -count=1 -tags languageservers ./test/languageservers/... ./examples/runtime/...

language-servers: ripgrep
	test/languageservers/setup

test-interop: ripgrep ## Drive errand with clients and plugins in other languages
	test/interop/setup
	$(GO) test -count=1 -tags interop ./test/interop/...

test-clients: ripgrep ## Drive Claude Code, Codex and Gemini CLI, each with a scripted model
	test/clients/setup
	$(GO) test -count=1 -timeout 20m -tags clients ./test/clients

test-browser: ripgrep ## Use the web console in Chromium
	@scripts/ensure-package chromium chromium
	$(GO) test -count=1 -timeout 20m -tags browser ./test/browser/...

pictures: ripgrep ## Put a picture of each page of the console in .build/pictures, and renew docs/images/session.png
	@scripts/ensure-package chromium chromium
	@scripts/ensure-package pngquant pngquant
	mkdir -p .build/pictures
	$(GO) test -count=1 -tags browser ./test/browser -run 'EveryPage|Reviewed|LongOutput' -screenshots $(CURDIR)/.build/pictures
	pngquant --force --nofs --strip --output docs/images/session.png .build/pictures/session.png

SOAK_CALLS ?= 50000

soak: language-servers ## Make SOAK_CALLS mixed calls while things are killed, frozen and filled
	SOAK_CALLS=$(SOAK_CALLS) $(GO) test -count=1 -v -timeout 60m -tags soak ./test/soak/...

BENCH ?= .

bench: SHELL := bash
bench: ripgrep language-servers ## Measure, as ratios to doing the same directly
	set -o pipefail; $(GO) test -p 1 -timeout 30m -run '^$$' -bench '$(BENCH)' ./... | grep -vE '^(\?|ok|PASS|goos|goarch|cpu)'

lint: $(TOOLS)/golangci-lint ## Run golangci-lint, which includes go vet
	$(TOOLS)/golangci-lint run

cross: ## Compile and vet for macOS and Windows
	GOOS=darwin GOARCH=arm64 $(GO) vet ./...
	GOOS=darwin GOARCH=arm64 $(GO) build -o .build/darwin/ $(COMMANDS)
	GOOS=windows GOARCH=amd64 $(GO) vet ./...
	GOOS=windows GOARCH=amd64 $(GO) build -o .build/windows/ $(COMMANDS)

generate: $(TOOLS)/buf ## Remake the Go code in proto/
	cd proto && PATH="$(TOOLS):$$PATH" buf generate

check-proto: $(TOOLS)/buf ## Check that the protocols are compatible and their Go code is current
	PATH="$(TOOLS):$$PATH" scripts/check-proto

ripgrep:
	@scripts/ensure-package rg ripgrep

direnv:
	@scripts/ensure-package direnv direnv

$(TOOLS)/buf: tools/buf/go.mod
	cd tools/buf && GOBIN=$(TOOLS) $(GO) install tool

$(TOOLS)/golangci-lint: tools/lint/go.mod
	cd tools/lint && GOBIN=$(TOOLS) $(GO) install tool

clean: ## Remove what was built
	rm -rf bin dist .build

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' $(MAKEFILE_LIST) | expand -t 16

include packaging/packaging.mk
