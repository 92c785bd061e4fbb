"""`python scripts.py FILE ARGUMENTS` runs a student's script, and says plainly why it stopped.

This imports only the standard library, as a notebook's kernel uses it too.
"""

import os
import runpy
import sys
import traceback


def unwritten(error: NotImplementedError) -> str:
    function = traceback.extract_tb(error.__traceback__)[-1].name
    return f"This needs {function}, which is not written yet."


def run_script(file: str) -> int:
    if not os.path.isfile(file):
        print(f"There is no file {file} in {os.getcwd()}.", file=sys.stderr)
        return 1
    path = os.path.abspath(file)
    sys.path.insert(0, os.path.dirname(path))
    try:
        runpy.run_path(path, run_name="__main__")
    except NotImplementedError as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        message = f"{unwritten(error)} See {os.path.basename(place.filename)}, line {place.lineno}."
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
