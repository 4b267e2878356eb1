# Builds the wheels natively on each system, and runs the main job from each. The settings are in
# pyproject.toml.
name: wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with: {repository: madler/zlib, ref: v1.3.1, path: build/sources/zlib}
      - uses: actions/checkout@v4
        with: {repository: facebook/zstd, ref: v1.5.7, path: build/sources/zstd}
      - uses: actions/checkout@v4
        with: {repository: JuliaStrings/utf8proc, ref: v2.8.0, path: build/sources/utf8proc}
      - if: runner.os == 'Windows'
        uses: msys2/setup-msys2@v2
        with:
          msystem: CLANG64
          release: false
          update: true
          install: mingw-w64-clang-x86_64-clang
      - if: runner.os == 'Windows'
        name: Offer the compiler, and the notices of its runtime
        shell: bash
        run: |
          printf '%s\n' 'C:\msys64\clang64\bin' >> "$GITHUB_PATH"
          mkdir build/notices
          cp -R /c/msys64/clang64/share/licenses/{crt,libc++} build/notices
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install "cibuildwheel==4.*"
      - run: python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.runner }}
          path: dist/*.whl

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz
