# To pin the base: --build-arg BASE=python:3.14-slim-trixie@sha256:DIGEST
ARG BASE=python:3.14-slim-trixie

# The base has no bytecode for its standard library, and the image's user cannot write any.
FROM ${BASE} AS base
RUN python3 -m compileall -q -j 0 -x '/test/' "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"

FROM base AS tools
COPY scripts/system-packages.txt requirements.lock /source/
RUN apt-get update \
    && xargs apt-get install -y --no-install-recommends ca-certificates gdb < /source/system-packages.txt \
    && rm -rf /var/lib/apt/lists/*
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_CONSTRAINT=/source/requirements.lock PIP_BUILD_CONSTRAINT=/source/requirements.lock
ENV PIP_NO_CACHE_DIR=1 PATH=/opt/venv/bin:$PATH
RUN python3 -m venv /opt/venv && pip install --retries 1 --extra-index-url "$TORCH_INDEX" torch
COPY . /source

# With the compiler, the headers and gdb, for scenarios of your own.
FROM tools AS dev
RUN pip install "/source[cluster,onnx,tensorboard]" pytest \
    && useradd --create-home --uid 1000 researcher && install -d -o researcher /work
USER researcher
WORKDIR /work
ENV USER=researcher MPLCONFIGDIR=/tmp/matplotlib
ENTRYPOINT ["slicecosim"]

FROM tools AS build
RUN /source/scripts/wheel /wheels && pip install "$(echo /wheels/*.whl)[cluster,onnx,tensorboard]"

FROM base
RUN useradd --create-home --uid 1000 researcher && install -d -o researcher /work
COPY --from=build /opt/venv /opt/venv
USER researcher
WORKDIR /work
# These two let it run under any --user.
ENV USER=researcher MPLCONFIGDIR=/tmp/matplotlib
ENV PATH=/opt/venv/bin:$PATH
ENTRYPOINT ["slicecosim"]
