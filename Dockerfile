# CPU: docker build -t scangan .
# GPU: docker build -t scangan --build-arg EXTRAS=cuda .
# The cuda extra brings CUDA's libraries as wheels, so one base serves both; the host supplies the driver.
FROM python:3.14-slim-trixie AS build
ARG EXTRAS=""
ENV VIRTUAL_ENV=/opt/scangan
RUN pip install --no-cache-dir poetry==2.5.4 && python -m venv "$VIRTUAL_ENV"
WORKDIR /source
COPY pyproject.toml poetry.lock poetry.toml ./
RUN poetry install --no-interaction --no-cache --compile --only main --no-root ${EXTRAS:+--extras "$EXTRAS"}
COPY . .
RUN poetry build --format wheel && "$VIRTUAL_ENV/bin/pip" install --no-cache-dir --no-deps dist/*.whl

FROM python:3.14-slim-trixie
# Debian withdraws superseded versions, so pins would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends libzbar0 fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -m 1777 /files
COPY --from=build /opt/scangan /opt/scangan
# Any --user can write to this home.
ENV PATH="/opt/scangan/bin:$PATH" HOME=/tmp SCANGAN_CACHE=/opt/scangan/cache
# A container keeps nothing, so the commonest networks are converted now.
RUN python -c 'import scangan; scangan.word("Hello", seed=1); scangan.code("Hello", seed=1)'
USER 1000
WORKDIR /files
ENTRYPOINT ["scangan"]
CMD ["--help"]
