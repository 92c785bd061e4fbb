"""`python scripts.py FILE ARGUMENTS` runs a student's script, and says plainly why it stopped."""

import os
import runpy
import sys
import traceback
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location


def in_any_case(file: str) -> str | None:
    """The checks take ID3.PY for id3.py, so the scripts must too."""
    if os.path.isfile(file):
        return file
    folder, name = os.path.split(os.path.abspath(file))
    there = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return next((os.path.join(folder, n) for n in there if n.casefold() == name.casefold()), None)


class AnyCaseFinder:
    """Python's own imports mind the case even where the system does not."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if path is None and (file := in_any_case(os.path.join(self.folder, f"{name}.py"))):
            return spec_from_file_location(name, file, loader=SourceFileLoader(name, file))
        return None


def run_script(file: str) -> int:
    if not (found := in_any_case(file)):
        print(f"There is no file {file} in {os.getcwd()}.", file=sys.stderr)
        return 1
    path = os.path.abspath(found)
    sys.path.insert(0, os.path.dirname(path))
    sys.meta_path.append(AnyCaseFinder(os.path.dirname(path)))
    try:
        runpy.run_path(path, run_name="__main__")
    except NotImplementedError as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        message = f"This needs {place.name}, which is not written yet."
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != path:
            frames = frames.tb_next
        message = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    else:
        return 0
    sys.stdout.flush()
    print(message, file=sys.stderr)
    return 1


if __name__ == "__main__":
    del sys.argv[0]
    sys.exit(run_script(sys.argv[0]))
