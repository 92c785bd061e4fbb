# Not graded. Run this first: it finds the kit, and installs any package that is missing.
def set_up(name: str) -> None:
    import sys
    import zipfile
    from pathlib import Path

    from IPython.core.getipython import get_ipython

    if sys.version_info < (3, 11):  # noqa: UP036
        raise SystemExit("This needs Python 3.11 or newer: https://www.python.org/downloads/")
    mark = f".grader/solutions/{name}/assignment.toml"
    if not Path(mark).exists():
        for upload in filter(zipfile.is_zipfile, sorted(Path().glob(f"{name}*.zip"))):
            with zipfile.ZipFile(upload) as kit:
                if f"{name}/{mark}" in kit.namelist():
                    kit.extractall(members=[n for n in kit.namelist() if not Path(n).exists()])
    found = [*Path().glob(mark), *sorted(Path().glob(f"*/{mark}"))]
    if not found:
        raise SystemExit(f"Put {name}.zip into {Path.cwd()}, and run this cell again.")
    sys.path.insert(0, str(found[0].resolve().parents[2]))
    from autograder.kit.magics import start

    start(get_ipython())
