"""Filling an assignment's texts with its parameters: `<< PREVALENCE | percent >>`.

The brackets are angled, because formulas are full of braces.
"""

import math
import re
import traceback
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

from autograder.errors import GraderFault, Refused
from autograder.text import points, shorten

if TYPE_CHECKING:
    from jinja2 import Environment, Template

OPENING = re.compile("<<|<%")


def fill(content: Any, values: Callable[[], Mapping[str, Any]], place: object) -> Any:
    """A text, or every text in a table. The values are worked out only if one is needed."""
    if isinstance(content, dict):
        return {key: fill(each, values, place) for key, each in content.items()}
    if isinstance(content, list):
        return [fill(each, values, place) for each in content]
    if not (isinstance(content, str) and (opening := OPENING.search(content))):
        return content
    try:
        return _template(content).render(values())
    except (Refused, GraderFault):
        raise
    except Exception as error:
        line = content.count("\n", 0, opening.start()) + 1
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in ("<template>", "<unknown>"):
                line = number
        quoted = shorten(content.split("\n")[line - 1].strip(), 120)
        raise Refused(f"{place}: {error}, in “{quoted}”") from error


def figures(number: float, count: int = 3) -> str:
    """To so many significant figures, as people write it: 0.125, 2.5e-5 or 1,230."""
    rounded = float(f"{float(number):.{count}g}")
    if abs(rounded) >= 1000 and math.isfinite(rounded):
        return f"{rounded:,.0f}"
    return re.sub(r"e-0", "e-", f"{rounded:.12g}")


def commas(number: float) -> str:
    return f"{float(number):,.0f}"


def percent(share: float, count: int = 6) -> str:
    return f"{figures(100 * share, count)}%"


def _plain(value: Any) -> Any:
    """1 - 0.94 reads 0.06, and not 0.06000000000000005."""
    return re.sub(r"e-0", "e-", f"{value:.10g}") if isinstance(value, float) else value


def _without_noise(sign: str, a: Any, b: Any) -> Any:
    """Terms that cancel leave 0, and not their rounding errors."""
    result = a + b if sign == "+" else a - b
    return 0.0 if isinstance(result, float) and abs(result) < 1e-14 * abs(a) else result


@lru_cache(maxsize=1024)
def _template(text: str) -> "Template":
    return _environment().from_string(text)


@cache
def _environment() -> "Environment":
    from jinja2 import StrictUndefined  # slow to import, and a kit has no need of it
    from jinja2.sandbox import SandboxedEnvironment  # the one kind whose operators can be set

    environment = SandboxedEnvironment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        undefined=StrictUndefined,
        finalize=_plain,
        keep_trailing_newline=True,
    )
    environment.intercepted_binops = frozenset("+-")
    environment.binop_table |= {sign: partial(_without_noise, sign) for sign in "+-"}
    environment.filters.update(figures=figures, percent=percent, commas=commas, points=points)
    return environment
