PREFIX    ?= $(HOME)/.local
TESTFLAGS ?=
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST      ?= dist

BUILD := CGO_ENABLED=0 go build -trimpath -buildvcs=auto -ldflags='-s -w'
TOOLS := $(CURDIR)/.tools
CONDA := micromamba create --quiet --yes --override-channels --channel conda-forge --prefix

export PATH := $(TOOLS)/main/bin:$(PATH)
# A shared cache can name the files of a checkout that is gone, and then the exclusions fail.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache
export CHECKPOINT_DISABLE := 1
export AWS_EC2_METADATA_DISABLED := true

.PHONY: build demo test lint reference tools bench fuzz install dist clean

build:
	@$(BUILD) -o tf-inventory ./cmd/tf-inventory

demo: build
	@./tf-inventory testdata/demo --list

# Go's test cache cannot see the sources of the binary that the scripts run.
test:
	go test -count=1 -timeout 70m $(TESTFLAGS) ./...
	@go test -count=1 -v -run '^TestTools$$' ./cmd/internal/e2e | sed -n 's/.*\(skipped: \)/\1/p'

lint:
	go vet ./...
	GOOS=darwin go vet ./...
	GOOS=windows go vet ./cmd/tf-inventory
	env golangci-lint run ./...

# One package at a time, since they write the same page.
reference:
	go test -p 1 ./inventory/cli ./inventory/internal/find/machine ./inventory/internal/source ./inventory/internal/config \
		-run 'TestReference|TestSchema' -update

# Two Ansible versions cannot share a prefix.
tools: .tools/main/.installed .tools/old-ansible/.installed .tools/storage/bin/azurite-blob .tools/storage/bin/fake-gcs-server

.tools/storage/bin/azurite-blob: .tools/storage/.installed
	PATH="$(TOOLS)/storage/bin:$$PATH" npm install --global --silent --prefix $(TOOLS)/storage azurite@3.35.0
	touch $@

.tools/storage/bin/fake-gcs-server: .tools/storage/.installed
	GOBIN=$(TOOLS)/storage/bin go install github.com/fsouza/fake-gcs-server@v1.56.1

.tools/%/.installed: .ci/tools-%.txt
	rm -rf $(TOOLS)/$*
	$(CONDA) $(TOOLS)/$* --file $<
	touch $@

# Only the benchmark needs the AWS provider and Ansible's collections, which take 2.2 GB.
bench: build .tools/bench/.installed
	go run ./cmd/internal/bench --tools $(TOOLS) $(BENCHFLAGS) ./tf-inventory

# By default Go spends up to a minute on shrinking each input that is merely new, and so tries few.
FUZZTIME ?= 2m
fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' cmd inventory | while IFS=' :' read -r file _ name; do \
		echo "$$name"; go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x "./$$(dirname "$$file")" || exit; \
	done

install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 tf-inventory "$(DESTDIR)$(PREFIX)/bin/tf-inventory"

dist:
	go run ./cmd/internal/dist --to "$(DIST)" $(PLATFORMS)

clean:
	rm -rf tf-inventory dist
