"""The packages that student code may import, and loading them before any time is counted."""

import contextlib
import importlib
import sys
from collections.abc import Sequence

from autograder.errors import Refused

# numpy, matplotlib and what they need. An assignment may add to these. Nothing else that happens to
# be installed can be imported, so that marks do not depend on the machine.
LIBRARIES = (
    *("numpy", "matplotlib", "mpl_toolkits", "pylab", "PIL", "contourpy", "cycler", "dateutil"),
    *("fontTools", "kiwisolver", "packaging", "pyparsing", "six"),
)


def is_allowed(package: str, added: Sequence[str]) -> bool:
    is_standard = package in sys.stdlib_module_names or package.startswith("_sysconfigdata")
    return is_standard or package in LIBRARIES or package in added


class OnlyAllowed:
    """A library uses others if it finds them, as pandas does pyarrow, and then acts differently."""

    def __init__(self, added: Sequence[str]) -> None:
        self.added = added

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        if path is None and not is_allowed(name, self.added):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def load_libraries(added: Sequence[str], with_parts: bool) -> None:
    """`with_parts` such as scipy.stats, which is worth it where many children share the work."""
    sys.meta_path.insert(0, finder := OnlyAllowed(added))
    try:
        for name in added:
            library = importlib.import_module(name)
            for part in getattr(library, "__all__", []) if with_parts else []:
                with contextlib.suppress(ImportError, AttributeError):
                    getattr(library, part)
    except Exception as error:
        raise Refused(
            f"The assignment allows {name}, but it cannot be loaded on this machine ({error!r}). "
            f"Install it again. This is no fault of the submission."
        ) from error
    finally:
        sys.meta_path.remove(finder)


def forget_libraries(names: set[str]) -> None:
    """In a child, for those that were loaded for another assignment."""
    for name in list(sys.modules) if names else []:
        if name.partition(".")[0] in names:
            del sys.modules[name]
