# docker build -t tdir .                                   for the CPU
# docker build -t tdir --build-arg TORCH_BACKEND=cu130 .   for an NVIDIA GPU; run it with --gpus all
FROM python:3.12-slim

ARG TORCH_BACKEND=cpu
ENV PYTHONUNBUFFERED=1 \
    HF_HOME=/models/hub \
    TDIR_CACHE=/models/cache \
    TDIR_DATA=/archives \
    NUMBA_CACHE_DIR=/models/numba

# The requirements first, so that a change of code does not install them again.
WORKDIR /source
COPY requirements.txt constraints.txt ./
RUN pip install --no-cache-dir -c constraints.txt uv \
    && uv pip install --system --no-cache --torch-backend "$TORCH_BACKEND" \
        -r requirements.txt -c constraints.txt
COPY . .
RUN uv pip install --system --no-cache --no-deps . \
    && useradd --create-home --uid 1000 archivist \
    && install -d -o archivist /photographs /archives /models

USER 1000
WORKDIR /archives
VOLUME ["/photographs", "/archives", "/models"]
EXPOSE 7860
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:7860/health')"]
ENTRYPOINT ["tdir"]
CMD ["serve", "--host", "0.0.0.0", "--port", "7860"]
