PYTHON ?= python3
ROOT := $(shell cd "$$(dirname "$(strip $(MAKEFILE_LIST))")" && pwd)
BIN := $(ROOT)/.venv/bin
# Rules name files through HERE, since make would split a path at its spaces.
HERE := $(subst $() ,\ ,$(ROOT))
VENV := $(HERE)/.venv
NODE := $(HERE)/tests/node
TYPESCRIPT5 := $(NODE)/typescript5
AGENT_CLIENTS := $(HERE)/tests/agent_clients
OLD_CLIENT := $(HERE)/.cache/mcp1
DOCS_EXTRAS := [codegen,docs]
# More than a small machine has cores, as many tests spend their time waiting.
TEST_PROCESSES ?= 3
INPUTS := $(HERE)/pyproject.toml $(HERE)/constraints.txt

# Under `make run`, stdin and stdout carry the protocol, so set-up leaves them alone.
# It runs in ROOT, where `python -m` cannot pick up modules of the folder being served.
install = cd "$(ROOT)" && { { test -x "$(BIN)/pip" || $(PYTHON) -m venv .venv; } && \
	"$(BIN)/python" -m pip install --quiet -c constraints.txt -e ".$(1)"; } </dev/null >&2 && touch "$@"

.PHONY: run gen bytecode check test conformance clients windows bench lint lint-platforms format docs pins

# To serve another folder, run `make -f path/to/Makefile run` there. With -C, make itself prints on stdout.
run: $(VENV)/.plain
	@exec "$(BIN)/toolrig" serve $(ARGS)

gen: $(VENV)/.codegen
	@"$(BIN)/toolrig" gen $(ARGS)

test: $(VENV)/.dev $(NODE)/node_modules/.installed $(TYPESCRIPT5)/node_modules/.installed $(OLD_CLIENT)/.installed bytecode
	"$(BIN)/pytest" -n $(TEST_PROCESSES) --dist loadfile $(ARGS)

# For every few edits: lint, and the tests that tests/quick.txt names.
check: lint bytecode
	cd "$(ROOT)" && "$(BIN)/pytest" -q -n auto --maxprocesses 4 @tests/quick.txt $(ARGS)

# Tests start hundreds of servers. Where Python is told not to save bytecode, each would compile all of toolrig again.
bytecode: $(VENV)/.dev
	@cd "$(ROOT)" && "$(BIN)/python" -m compileall -q runtime generated handlers codegen

conformance: $(VENV)/.dev $(NODE)/node_modules/.installed
	cd "$(ROOT)" && "$(BIN)/python" -m tests.conformance.run

# Real agent clients against a scripted model. ARGS names some of them; see docs/clients.md.
clients: $(VENV)/.dev $(AGENT_CLIENTS)/node_modules/.installed bytecode
	@cd "$(ROOT)" && "$(BIN)/python" -m tests.agent_clients $(ARGS)

# Needs Wine, MinGW, micromamba and uv: see docs/platforms.md.
windows:
	"$(ROOT)/tests/portable/under_wine.sh" $(ARGS)

bench: $(VENV)/.dev $(NODE)/node_modules/.installed
	@cd "$(ROOT)" && "$(BIN)/python" -m tests.bench $(ARGS)

lint: $(VENV)/.dev
	"$(BIN)/toolrig" gen --check
	"$(BIN)/toolrig" lint
	"$(BIN)/toolrig" breaking --against schemas/released.json
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# Each keeps a cache of its own, or every run would start from nothing. The warden is a program for Linux alone.
lint-platforms: $(VENV)/.dev
	"$(BIN)/mypy" --platform win32 --cache-dir .mypy_cache/win32 --exclude sandbox/warden/
	"$(BIN)/mypy" --platform darwin --cache-dir .mypy_cache/darwin --exclude sandbox/warden/

format: $(VENV)/.dev
	"$(BIN)/ruff" format .
	"$(BIN)/ruff" check --fix .

docs: $(VENV)/.docs
	@"$(BIN)/toolrig" docs $(ARGS)

# Needs uv. Keeps the present pins; pass ARGS=--upgrade to move them.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o constraints.txt $(ARGS)

# Without npm, the tests that need these are skipped.
$(NODE)/node_modules/.installed: $(NODE)/package.json
	@if command -v npm >/dev/null; then \
		cd $(NODE) && npm install --no-package-lock --no-audit --no-fund --loglevel=error && touch "$@"; fi

$(TYPESCRIPT5)/node_modules/.installed: $(TYPESCRIPT5)/package.json
	@if command -v npm >/dev/null; then \
		cd $(TYPESCRIPT5) && npm install --no-package-lock --no-audit --no-fund --loglevel=error && touch "$@"; fi

$(AGENT_CLIENTS)/node_modules/.installed: $(AGENT_CLIENTS)/package.json
	@cd $(AGENT_CLIENTS) && npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error && touch "$@"

# The 1.x SDK has the same package name as ours, so it gets a folder of its own.
$(OLD_CLIENT)/.installed: $(HERE)/tests/clients/requirements.txt $(VENV)/.dev
	@rm -rf $(OLD_CLIENT) && "$(BIN)/python" -m pip install --quiet --no-warn-conflicts --target $(OLD_CLIENT) -r "$<" && touch "$@"

$(VENV)/.plain: $(INPUTS)
	@$(call install,)

$(VENV)/.codegen: $(INPUTS)
	@$(call install,[codegen]) && touch $(VENV)/.plain

$(VENV)/.docs: $(INPUTS)
	@$(call install,$(DOCS_EXTRAS)) && touch $(VENV)/.plain $(VENV)/.codegen

$(VENV)/.dev: $(INPUTS)
	@$(call install,[dev]) && touch $(VENV)/.plain $(VENV)/.codegen $(VENV)/.docs
