# Build from the repository's root: docker build --file deploy/Dockerfile --tag rumourwatch .
FROM python:3.11-slim AS build
# On arm64, pycld2, wordllama and faust-streaming have no wheels and are built from source.
RUN apt-get update && apt-get install --yes --no-install-recommends g++
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY inference inference
COPY stream stream
COPY training training
RUN python -m venv /opt/rumourwatch \
    && /opt/rumourwatch/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/rumourwatch /opt/rumourwatch
# The endpoints must listen beyond the container's own loopback for Prometheus to reach them.
ENV PATH=/opt/rumourwatch/bin:$PATH RUMOURWATCH_METRICS_HOST=0.0.0.0
# The user has no home. Its own files go to /var/lib/rumourwatch, and sentence encoders to HF_HOME.
ENV XDG_DATA_HOME=/var/lib HF_HOME=/var/cache/encoders
RUN install --directory --owner 10001 --mode 700 /var/lib/rumourwatch /var/lib/factchecks /var/cache/encoders
USER 10001
# For a host with no network, build with --build-arg ENCODER=english, or multilingual.
ARG ENCODER=none
RUN python -c "import sys; from rumourwatch.stream.factchecks.encoders import load_matcher; load_matcher(sys.argv[1])" "$ENCODER"
EXPOSE 8484 9464
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:9464/healthz')"]
ENTRYPOINT ["rumourwatch"]
CMD ["worker"]
