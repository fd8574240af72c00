FROM python:3.13-slim AS build
RUN python -m venv /opt/vibe-check
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN /opt/vibe-check/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home vibe-check && install -d -o vibe-check -m 700 /data
COPY --from=build /opt/vibe-check /opt/vibe-check
ENV PATH=/opt/vibe-check/bin:$PATH VIBE_CHECK_HOME=/data
USER 10001
WORKDIR /data
EXPOSE 2091
HEALTHCHECK --interval=10s --timeout=8s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:2091/readyz')"]
ENTRYPOINT ["vibe-check"]
CMD ["start", "--http", "--host", "0.0.0.0", "--port", "2091"]
