PYTHON ?= python3
# Any of: studio jax cuda
EXTRAS ?=
SEED ?= 1
GET_PIP ?= https://bootstrap.pypa.io/get-pip.py

# The project file needs Poetry 2.2, so an older one counts as missing.
POETRY = $(shell poetry --version 2>/dev/null | grep -Eq 'version (2\.([2-9]|[1-9][0-9])|[3-9])' \
	&& echo poetry || echo .poetry/bin/poetry)
# Without this, Poetry would install into whichever environment is active.
LOCKED = VIRTUAL_ENV="$(CURDIR)/.venv" $(POETRY) install --no-interaction --compile
# TensorFlow's wheel for Python 3.14 needs a newer h5py than its other wheels allow. Poetry cannot lock
# that, so there pip installs: $(call INSTALL,arguments for Poetry,arguments for pip).
UNLOCKED = .poetry/bin/python -m pip --python $(RUN) install --disable-pip-version-check
NEEDS_PIP = $(shell ls -d .venv/lib/python3.14 2>/dev/null)
INSTALL = $(if $(NEEDS_PIP),$(UNLOCKED) $2,$(LOCKED) $1)
RUN = .venv/bin/python
comma := ,

.PHONY: install demo test lint benchmark studio download-and-make-datasets tensorboard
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
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' \
		|| { echo "error: ScanGAN needs Python 3.11 to 3.14: name one, as in make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv --without-pip .venv

.venv/.installed: pyproject.toml poetry.lock | .venv/pyvenv.cfg
	@test "$(POETRY)$(NEEDS_PIP)" = poetry || $(MAKE) --silent .poetry/bin/poetry
	$(call INSTALL,--only main,--editable .)
	@echo "Converting the networks for words and codes"
	$(RUN) -c 'import scangan; scangan.word("Hello", seed=1); scangan.code("Hello", seed=1)'
	@touch $@

.venv/.dev: .venv/.installed
	$(call INSTALL,--only dev --no-root,--editable . --group dev)
	@touch $@

.venv/.extra-%: .venv/.installed
	$(call INSTALL,--only main --no-root --extras $*,--editable ".[$*]")
	@touch $@

# Debian's and Ubuntu's python3 come without ensurepip, and often without pip.
.poetry/bin/poetry:
	@echo "Fetching Poetry into .poetry"
	$(PYTHON) -m venv --clear --without-pip .poetry
	.poetry/bin/python -m ensurepip >/dev/null 2>&1 \
		|| $(PYTHON) -m pip --python .poetry/bin/python install --quiet pip 2>/dev/null \
		|| .poetry/bin/python -c 'from urllib.request import urlopen; exec(urlopen("$(GET_PIP)").read())' --quiet
	.poetry/bin/python -m pip install --quiet --disable-pip-version-check "poetry>=2.2,<3"
