# The grader and the kits. course.yml tests the assignments.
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
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make test
      - run: make verify ASSIGNMENT=markov EDITION=2027

  docker:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: docker build -t autograder .
      - name: Grade the references as another person's work, which has to be confined
        run: |
          docker run --rm --init --network none --user "$(id -u):$(id -g)" \
            -v "$PWD:$PWD" -w "$PWD" autograder grade all solutions --min 100

  # Staff release a kit on Linux, and students use it wherever they are.
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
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
      - uses: actions/upload-artifact@v7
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
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: kits
      - uses: actions/setup-python@v7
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
