"""Following docs/new-assignment.md word for word."""

import os
import re
import subprocess

from tests.support import ROOT

BLOCK = re.compile(r"(?:(In|Add to) `(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def follow_the_guide(program, folder, skipped=0):
    """In one shell, with `program` as `autograder`. Gives what was printed."""
    script, page = [], (ROOT / "docs/new-assignment.md").read_text()
    for verb, path, language, text in BLOCK.findall(page.partition("\n## Reference\n")[0]):
        if verb == "Add to":
            script.append(f"cat >> {path} <<'END'\n\n{text}END")
        elif verb == "In":
            assert text in (ROOT / path.replace("solutions/gc", "autograder/starter")).read_text()
        else:
            assert language == "sh"
            script.append(text)
    done = subprocess.run(
        ["sh", "-ec", "\n".join(script[skipped:])],
        cwd=folder,
        env=os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
