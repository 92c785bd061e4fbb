#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. AUTOGRADER_ROOT is for rehearsals.
set -euo pipefail
umask 022

source="${AUTOGRADER_ROOT:-}/autograder/source"
# Outside /root and /autograder: student code runs as another user, who has to read it.
python="${AUTOGRADER_ROOT:-}/opt/course-python"

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends libseccomp2 python3-venv

# Ubuntu 22.04 has Python 3.10, and of 3.11 only a release candidate.
if [ ! -x "$python/bin/python" ]; then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    python3 -m venv "$scratch"
    "$scratch/bin/python" -m pip install --no-cache-dir --only-binary :all: py-rattler==0.28.0
    RATTLER_CACHE_DIR="$scratch/cache" "$scratch/bin/python" "$source/fetch_python.py" @PYTHON@ "$python"
fi
"$python/bin/python" -m pip install --no-cache-dir --root-user-action ignore \
    -r "$source/requirements.txt" -c "$source/constraints.txt"

# Better that the build fails now than every submission later. This also fills the caches.
chmod go-rwx "$source"
PYTHONPATH="$source/engine" OPENBLAS_NUM_THREADS=1 \
    "$python/bin/python" -P -m autograder.release.gradescope check
