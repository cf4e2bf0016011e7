"""The templates, and the filters that they share."""

import base64
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import (
    Environment,
    FileSystemBytecodeCache,
    PackageLoader,
    StrictUndefined,
)
from jinja2.bccache import Bucket
from markupsafe import Markup

from featureaudit import phrasing
from featureaudit.report import scope, scores, text, wording
from featureaudit.report.charts import drawing
from featureaudit.report.summary import acceptance


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("featureaudit.templates", ""),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_CompiledTemplates(),
    )
    templates.filters.update(
        about=wording.about,
        acceptance=acceptance,
        counted=phrasing.counted,
        fixed=wording.fixed,
        number=phrasing.number,
        listed=phrasing.listed,
        moment=text.moment,
        percent=phrasing.percent,
        rate=wording.rate,
        sentence=text.sentence,
        shortened=text.shortened,
        thousands="{:,}".format,
        unbroken=text.unbroken,
    )
    templates.tests["narrow"] = wording.is_narrow
    templates.globals.update(asset=asset, drawing=drawing, font_faces=font_faces)
    templates.globals.update(scope=scope, scores=scores, wording=wording)
    return templates


class _CompiledTemplates(FileSystemBytecodeCache):
    """Kept beside Python's own bytecode, and as optional: compiling is a sixth of a small audit."""

    def __init__(self) -> None:
        super().__init__(str(Path(__file__).with_name("__pycache__")))

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def render(template: str, **context: Any) -> str:
    return environment().get_template(template).render(context)


def compile_templates(document: str) -> None:
    """Compile a document and its sections ahead of their use."""
    templates = environment()
    for name in (document, *templates.list_templates(filter_func=_is_section)):
        templates.get_template(name)


def _is_section(name: str) -> bool:
    return name.startswith("sections/")


def _finalize(value: Any) -> Any:
    return text.printable(value) if type(value) is str else value


@cache
def asset(name: str) -> Markup:
    """A style sheet or script of our own, to be embedded as it is."""
    return Markup(files("featureaudit.templates").joinpath(name).read_text(encoding="utf-8"))


@cache
def font_faces(*weights: int) -> Markup:
    """The bundled font, embedded: 400 is regular and 600 semibold."""
    rules = []
    for weight in weights:
        name = "regular" if weight == 400 else "semibold"
        font = files("featureaudit.templates").joinpath(f"fonts/audit-sans-{name}.woff")
        source = f"url(data:font/woff;base64,{base64.b64encode(font.read_bytes()).decode()})"
        rules.append(f'@font-face{{font-family:"Audit Sans";font-weight:{weight};src:{source}}}')
    return Markup("\n".join(rules))
