name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: Tests, sanitizers and linters
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: tools/install-gcc
      - run: .ci/run

  installs:
    name: Every way to install
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged # debootstrap mounts /proc
    timeout-minutes: 45
    steps:
      # With git there, the checkout is a repository that pip can clone.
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
      - run: tools/package/test-install
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: dist/

  action:
    name: The action, on the example data
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 15
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: A floor that the model reaches
        uses: ./
        with:
          ground-truth: data/ground_truth.json
          predictions: data/predictions.json
          options: --min mAP=0.5
      - name: A floor that it misses
        id: missed
        continue-on-error: true
        uses: ./
        with:
          ground-truth: data/ground_truth.json
          predictions: data/predictions.json
          options: --min mAP=0.9
      - run: test "$OUTCOME $RESULT" = "failure failed"
        env:
          OUTCOME: ${{ steps.missed.outcome }}
          RESULT: ${{ steps.missed.outputs.result }}
