name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      # The crates' licence files are links, which Windows would check out as text.
      - run: git config --global core.symlinks true
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          manylinux: "2014"
          args: --release --locked --out dist --manifest-path crates/tda-python/Cargo.toml
      - run: pip install dist/*.whl -r crates/tda-python/tests/requirements.txt
      - run: pytest crates/tda-python
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - name: Run both tools on the oldest Python and NumPy that we support
        run: |
          pip install dist/*.whl "numpy==1.23.*" pytest
          pytest crates/tda-python/tests/test_package.py -k "not python.md"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist

  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          command: sdist
          args: --out dist --manifest-path crates/tda-python/Cargo.toml
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist
