# From the root of the clone:
#   docker build --file deploy/Dockerfile --tag conceptmine .
ARG PYTHON=3.11

# This stage has compilers, for a platform on which a dependency has no wheel.
FROM python:${PYTHON}-bookworm AS build
# Any of opensearch, ja and neural, with commas between.
ARG EXTRAS=opensearch
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /opt/conceptmine
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m pip --python /opt/conceptmine/bin/python install --constraint constraints.txt ".[${EXTRAS}]"
# These libraries ship their own tests, which would be a tenth of the image.
RUN cd /opt/conceptmine/lib/python*/site-packages \
    && find gensim networkx scipy sklearn -type d \( -name test -o -name tests \) -prune -exec rm -r {} +
# A container can neither download the models of --semantic nor keep them, so they go into the image.
RUN case "${EXTRAS}" in *neural*) \
      HF_HOME=/opt/conceptmine/models /opt/conceptmine/bin/python -P -c \
        "from tagger.embeddings import *; load(ENGLISH_MODEL); load(MULTILINGUAL_MODEL)" \
      && chmod -R a+rX /opt/conceptmine/models ;; \
    esac

FROM python:${PYTHON}-slim-bookworm
COPY --from=build /opt/conceptmine /opt/conceptmine
ENV PATH=/opt/conceptmine/bin:${PATH} \
    HF_HOME=/opt/conceptmine/models \
    HF_HUB_OFFLINE=1 \
    PYTHONUNBUFFERED=1
# The user nobody, as a number so that Kubernetes can tell that it is not root.
USER 65534:65534
# The API, and the metrics of a miner or a tagger.
EXPOSE 8000 9464
ENTRYPOINT ["conceptmine"]
CMD ["--help"]
