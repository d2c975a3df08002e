# The plain python3 may be newer than TensorFlow allows.
PYTHON ?= $(shell command -v python3.14 || echo python3)
# Any of: studio jax cuda
EXTRAS ?=
SEED ?= 1
GET_PIP ?= https://bootstrap.pypa.io/get-pip.py

# The project file needs Poetry 2.2, so an older one counts as missing.
POETRY = $(shell poetry --version 2>/dev/null | grep -Eq 'version (2\.([2-9]|[1-9][0-9])|[3-9])' \
	&& echo poetry || echo .poetry/bin/poetry)
# Without this, Poetry would install into whichever environment is active.
INSTALL = VIRTUAL_ENV="$(CURDIR)/.venv" $(POETRY) install --no-interaction --compile
RUN = .venv/bin/python
comma := ,

.PHONY: install demo test lint lock benchmark studio download-and-make-datasets tensorboard
.NOTPARALLEL:

install: .venv/.installed $(EXTRAS:%=.venv/.extra-%)

demo: install
	$(RUN) infer.py --infer_type chosen_words --words_to_generate Hello World ScanGAN 2048 \
		--num_inferences 12 --seed $(SEED) --output_dir output/demo/words
	$(RUN) infer.py --infer_type qr --messages https://example.com \
		--num_inferences 12 --seed $(SEED) --output_dir output/demo/codes
	@echo "Open the contact sheets:" output/demo/*/contact_sheet*.jpg

test: install .venv/.dev
	PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 \
		$(RUN) -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: install .venv/.dev
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy .
	.venv/bin/lint-imports --no-cache

lock: .poetry/bin/poetry
	.poetry/bin/python .ci/lock.py

benchmark: install
	$(RUN) -m benchmarks.speed
	$(RUN) -m benchmarks.codes

studio: install .venv/.extra-studio
	$(RUN) -m scangan studio

download-and-make-datasets: install
	$(RUN) -m training.make_datasets

# make tensorboard xps="a b" compares those experiments; without xps it shows them all.
tensorboard: install
	$(RUN) -m tensorboard.main --host 127.0.0.1 $(if $(xps),--logdir_spec \
		$(subst $() ,$(comma),$(foreach xp,$(xps),$(xp):experiments/$(xp)/logs)),--logdir experiments)

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 14))' \
		|| { echo "error: ScanGAN needs Python 3.14, the latest that TensorFlow supports: install it, or name it with PYTHON=" >&2; exit 1; }
	$(PYTHON) -m venv --without-pip .venv

.venv/.installed: pyproject.toml poetry.lock | .venv/pyvenv.cfg
	@$(RUN) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 14))' \
		|| { echo "error: .venv has an older Python than 3.14: delete it, and run make again" >&2; exit 1; }
	@test "$(POETRY)" = poetry || $(MAKE) --silent .poetry/bin/poetry
	$(INSTALL) --only main
	@echo "Converting the networks for words and codes"
	$(RUN) -c 'import scangan; scangan.word("Hello", seed=1); scangan.code("Hello", seed=1)'
	@touch $@

.venv/.dev: .venv/.installed
	$(INSTALL) --only dev --no-root
	@touch $@

.venv/.extra-%: .venv/.installed
	$(INSTALL) --only main --no-root --extras $*
	@touch $@

# Debian's and Ubuntu's python3 come without ensurepip, and often without pip.
.poetry/bin/poetry:
	@echo "Fetching Poetry into .poetry"
	$(PYTHON) -m venv --clear --without-pip .poetry
	.poetry/bin/python -m ensurepip >/dev/null 2>&1 \
		|| $(PYTHON) -m pip --python .poetry/bin/python install --quiet pip 2>/dev/null \
		|| .poetry/bin/python -c 'from urllib.request import urlopen; exec(urlopen("$(GET_PIP)").read())' --quiet
	.poetry/bin/python -m pip install --quiet --disable-pip-version-check "poetry>=2.2,<3"
