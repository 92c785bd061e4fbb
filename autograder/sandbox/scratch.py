"""A child's folder, which holds its copy of the submission and all that it writes."""

import os
import shutil
import subprocess
from dataclasses import dataclass


@dataclass
class Scratch:
    folder: str
    max_bytes: int
    max_files: int

    def is_overfull(self) -> bool:
        pending, room, places = [self.folder], self.max_bytes, self.max_files
        while pending and room >= 0 and places >= 0:
            try:
                for entry in os.scandir(pending.pop()):
                    places -= 1
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        room -= entry.stat(follow_symlinks=False).st_size
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # too deep or unreadable: it could hide anything
                return True
        return room < 0 or places < 0


def remove_tree(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # a child can make folders too deep or too closed for Python
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, check=False)
