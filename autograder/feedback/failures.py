"""Putting into words why student code stopped."""

import signal
from collections.abc import Mapping

from autograder.course.manifest import Manifest
from autograder.sandbox.connection import Failure, Line
from autograder.submission.notebooks import place_of
from autograder.text import decode, shorten

MAIN_GUARD = 'if __name__ == "__main__":'


def explain(failure: Failure, manifest: Manifest, files: Mapping[str, bytes]) -> str:
    lines = [line for line in failure.lines if line[0] in files]
    # Recursion and comprehensions repeat lines. The one that raised stays last.
    quoted = list(dict.fromkeys(_quote(line, files) for line in reversed(lines)))[2::-1]
    values = [f"    where {failure.values}"] if lines and failure.values else []
    return "\n".join([_cause(failure, manifest), *quoted, *values])


def explain_loading(
    file: str, failure: Failure, manifest: Manifest, files: Mapping[str, bytes]
) -> str:
    text = f"{file} could not be loaded. {explain(failure, manifest, files)}"
    if failure.fatal:
        text += f"\nMove code that tries your functions out under `{MAIN_GUARD}`."
    return text


def _cause(failure: Failure, manifest: Manifest) -> str:
    kind, text, limits = failure.kind, shorten(failure.text, 300), manifest.limits
    if failure.fatal and kind.startswith("exit "):
        return f"It ended Python itself ({kind}), as os._exit() does. Use `return`."
    if failure.fatal and kind.startswith("signal "):
        number = int(kind.split()[1])
        return f"It crashed Python itself ({signal.strsignal(number)}, {kind})."
    if kind in ("SyntaxError", "IndentationError", "TabError"):
        return f"Python cannot read it ({kind}: {text})."
    if kind.endswith("MemoryError"):
        kind = "memory"
    elif kind.endswith("TooLarge"):
        kind = "TooLarge"
    elif kind == "OSError" and "File too large" in text:
        kind = "scratch"
    return {
        "time": f"It ran past the time limit of {text} seconds. Is there a loop that never ends, "
        "or one that repeats slow work?",
        "time again": f"It ran past the time limit of {text} seconds in an "
        "earlier call, so this call had a tenth of that, and it did not finish.",
        "total time": f"The submission used up its total time limit of {limits.total_seconds:g} "
        "seconds.",
        "memory": f"It went past the memory limit of {limits.memory_mb} MB.",
        "processes": f"It went past the limit of {limits.processes} processes.",
        "scratch": f"It went past the limit on files written: {limits.scratch_mb} MB in all, and "
        f"{2 * limits.submission_files:,} files in the folder.",
        "TooLarge": f"What it returned or wrote is too large or too deeply nested: the size limit "
        f"is {limits.reply_mb} MB.",
        "Endless": f"It was still giving items after {text} of them. Where should it stop?",
        "not a function": text,
        "name reused": f"The name of the function {text} is used for something else here. It was "
        "graded as the function, but give the other thing a name of its own.",
        "NewerSyntax": f"It needs a newer Python than the grader's: {text}.",
        "Garbled": "It wrote to the grader's own channel, so its reply could not be read.",
        "SystemExit": f"It called sys.exit({text}) or exit(), which ends Python. Use `return`.",
        "InputRequested": "It waits for the keyboard, as input() does. Nobody is there to type.",
        "RecursionError": "It raised RecursionError: a function calls itself without end. "
        "Which case should stop it?",
        "MissingFunction": f"The file has no function named {text}. Check the spelling, and that "
        + (
            "its `def` is indented inside the class."
            if "." in text
            else "its `def` is not indented."
        ),
        "MissingVariable": f"The file does not set {text}. Check the spelling.",
        "ModuleNotFoundError": f"It needs the package {text}, which is not available "
        f"(ModuleNotFoundError). You may use {manifest.importable}.",
        "PermissionError": f"It raised PermissionError: {text}. During grading, code can use only "
        "files in its own folder, by relative paths, and no network or process pool.",
    }.get(kind, f"It raised {kind}{': ' if text else ''}{text}")


def _quote(line: Line, files: Mapping[str, bytes]) -> str:
    name, number, _ = line
    source = decode(files[name]).split("\n")
    quoted = source[number - 1].strip() if 0 < number <= len(source) else ""
    return f"  {place_of(name, files[name], number)}: {shorten(quoted, 120)}"
