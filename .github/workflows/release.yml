name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - platform: linux-x86_64
            runner: ubuntu-24.04
            script: tools/test && tools/package/test-install static wheel
          - platform: linux-aarch64
            runner: ubuntu-24.04-arm
            script: tools/test && tools/package/test-install static wheel
          - platform: windows-x86_64
            runner: ubuntu-24.04
            script: tools/package/test-windows
    runs-on: ${{ matrix.runner }}
    container:
      image: debian:12
      options: --privileged # debootstrap mounts /proc
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: tools/install-gcc
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: test "$(tools/run --version)" = "boxeval ${GITHUB_REF_NAME#v}"
      - name: Build and test
        run: ${{ matrix.script }}
      - uses: actions/upload-artifact@v7
        with:
          name: release-${{ matrix.platform }}
          path: dist/
          if-no-files-found: error

  windows:
    name: The wheel on Windows itself
    needs: build
    runs-on: windows-latest
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v8
        with:
          name: release-windows-x86_64
          path: dist
      - run: |
          python -m venv environment
          environment/Scripts/pip install dist/*.whl
          environment/Scripts/boxeval eval data/ground_truth.json data/predictions.json --json out/eval.json --plots out/eval
          environment/Scripts/python -I tools/package/check_package.py "$(cygpath --windows "$PWD/environment")"

  # No files are published from this job, and a failure does not hold the others back.
  macos:
    name: A source build on macOS
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: tools/package/test-macos

  publish:
    name: A draft release with every file
    if: github.ref_type == 'tag'
    needs: [build, windows]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: release-*
          merge-multiple: true
      - run: |
          sha256sum boxeval-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --repo "$GITHUB_REPOSITORY" boxeval-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
