name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  UV_TORCH_BACKEND: cpu

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
          activate-environment: true
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: models-${{ runner.os }}-${{ hashFiles('tdir_core/vision/encoder.py', 'tdir_core/vision/detector.py') }}
      - name: Install exiftool
        run: |
          case "$RUNNER_OS" in
            Linux) sudo apt-get update -q && sudo apt-get install -y -q libimage-exiftool-perl ;;
            macOS) brew install exiftool ;;
            Windows) choco install -y exiftool ;;
          esac
      - name: Let a test mount a small disk in a namespace of its own
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install TDIR and a browser
        run: |
          uv pip install -c constraints.txt --editable ".[dev]"
          if [ "$RUNNER_OS" = Linux ]; then uv pip install -c constraints.txt --editable ".[cluster]"; fi
          uv pip install --no-deps iiif-prezi3==3.1.1
          playwright install --with-deps chromium
      - run: pytest -n 2 --dist loadgroup
      - if: matrix.os == 'ubuntu-latest' && matrix.python == '3.11'
        run: ruff check . && ruff format --check . && mypy && lint-imports && npm install && npx eslint tdir_app
      - if: matrix.os == 'ubuntu-latest' && matrix.python == '3.11'
        run: env -u UV_TORCH_BACKEND .ci/check_wheels
      - if: matrix.python == '3.12'
        run: python .ci/check_package.py
