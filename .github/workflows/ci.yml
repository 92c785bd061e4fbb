name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make grade SUBMISSION=solutions MIN=100
      - run: make test
      - run: make verify
      - run: make verify ASSIGNMENT=markov EDITION=2027

  # Staff release a kit on Linux, and students use it wherever they are.
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install -c constraints.txt .
      - name: Release each kit, with the reference's work beside it
        run: |
          for source in solutions/*/; do
            name=$(basename "$source")
            autograder release "$name" --practice --out released
            mkdir -p "kits/work/$name"
            cp "released/$name.zip" kits/
            autograder run "$name" --out "reference/$name"
            cp "reference/$name/"*.py "reference/$name/answers.toml" "kits/work/$name/"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: kits
          path: kits
          retention-days: 1

  kit:
    needs: release
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: kits
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Set up, check, run and pack each kit
        shell: bash
        env:
          MPLBACKEND: Agg
          PIP_USER: "yes"
        run: |
          for kit in *.zip; do
            name=${kit%.zip}
            python -m zipfile -e "$kit" .
            cd "$name"
            python grade.py
            cp "../work/$name/"* .
            python grade.py run
            python grade.py --min 100
            python grade.py pack || [ $? = 1 ] # 1, as the write-ups are blank
            python -m zipfile -t "$name-submission.zip"
            cd ..
          done
