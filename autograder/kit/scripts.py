"""`python scripts.py FILE ARGUMENTS` runs a student's script, and says plainly why it stopped."""

import runpy
import sys
import traceback
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_loader
from pathlib import Path
from typing import Any


class AnyCaseFinder:
    """The checks take ID3.PY for id3.py. Python's imports mind the case on every system."""

    def __init__(self, folder: Path) -> None:
        self.paths = {path.name.casefold(): str(path) for path in folder.glob("*")}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        file = self.paths.get(f"{name}.py".casefold())
        loader: Any = file and SourceFileLoader(name, file)  # mypy's stubs refuse it on 3.15
        return spec_from_loader(name, loader) if loader else None


def run_script(file: Path) -> str | None:
    finder = AnyCaseFinder(file.parent)
    if not (path := str(file) if file.is_file() else finder.paths.get(file.name.casefold())):
        return f"There is no file {file.name} in {file.parent}."
    sys.path.insert(0, str(file.parent))
    sys.meta_path.append(finder)
    try:
        runpy.run_path(path, run_name="__main__")
    except NotImplementedError as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"This needs {place.name}, which is not written yet."
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != path:
            frames = frames.tb_next
        return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    finally:
        sys.stdout.flush()  # so that the reason comes last
    return None


if __name__ == "__main__":
    del sys.argv[0]
    sys.exit(run_script(Path(sys.argv[0]).absolute()))
