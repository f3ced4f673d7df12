name: Check

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # `lacks` names what the tests may skip there; see tests/conftest.py.
          - { os: ubuntu-24.04, python: "3.14", lacks: ../shared }
          - { os: ubuntu-24.04, python: "3.15", lacks: ../shared }
          - { os: windows-2025, python: "3.14", lacks: ../shared svm- gaviotatb Chinese de_DE }
          - { os: macos-15, python: "3.14", lacks: ../shared gaviotatb }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      CI_LACKS: ${{ matrix.lacks }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: sudo env "PATH=$PATH" "CI_LACKS=$CI_LACKS" .ci/run
      - if: runner.os == 'macOS'
        run: brew install libsvm && ./run test
      - if: runner.os == 'Windows'
        shell: cmd
        run: resources\launchers\endgame-svm.bat test

  bundle:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - if: runner.os == 'Linux'
        run: sudo .ci/install-packages
      - run: python resources/launchers/launch.py bundle
      - run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} python .ci/check-bundle dist/endgame-svm
      # An artifact would lose the links and the permission to execute.
      - name: Pack
        run: |
          name=endgame-svm-$RUNNER_OS-$RUNNER_ARCH
          mkdir packed
          if [ "$RUNNER_OS" = Windows ]; then
            (cd dist && python -m zipfile -c "../packed/$name.zip" endgame-svm)
          else
            tar -czf "packed/$name.tar.gz" -C dist endgame-svm
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: bundle-${{ runner.os }}
          path: packed
          if-no-files-found: error
