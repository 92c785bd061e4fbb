"""The end of every handout: how to check, run and hand in, and the rules that all share."""

from pathlib import Path

from autograder.course.manifest import Manifest


def with_closing(handout: str, name: str, manifest: Manifest) -> str:
    from jinja2 import StrictUndefined, Template  # slow to import, and grading does not need it

    source = Path(__file__).with_suffix(".md").read_text("utf-8")
    closing = Template(source, trim_blocks=True, undefined=StrictUndefined).render(
        name=name,
        manifest=manifest,
        function=next(iter(manifest.module_of), "FUNCTION"),
        has_plots="**Plot**" in handout,
    )
    return f"{handout.rstrip()}\n\n{closing}\n"
