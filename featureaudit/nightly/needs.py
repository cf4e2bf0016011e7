"""What a config needs wherever it is scheduled: variables, extras and database drivers."""

import os
import re
from dataclasses import dataclass
from functools import cached_property

from featureaudit.nightly.config import Job
from featureaudit.nightly.places import variables_in
from featureaudit.reading.sources.lakes import is_delta
from featureaudit.reading.sources.paths import PASSWORD_VARIABLE, REMOTE_SCHEMES

# Every scheduler sets these itself.
ALWAYS_SET = {"HOME", "LOGNAME", "PATH", "PWD", "SHELL", "USER"}
# By what a source looks like. Any other URL is a database's.
REMOTE = {
    extra: "|".join(scheme for scheme, own in REMOTE_SCHEMES.items() if own == extra)
    for extra in REMOTE_SCHEMES.values()
}
EXTRAS = {
    **{extra: f"^({schemes})://" for extra, schemes in REMOTE.items()},
    "duckdb": r"^duckdb:|\.duckdb$",
    "stats": r"\.(sas7bdat|xpt|dta|z?sav)$",
    "sql": rf"^(?!({'|'.join(REMOTE.values())}):)[\w+]+://|\.(db|sqlite3?)$|^\$\{{\w+\}}$",
}
DRIVERS = {"pymysql": "pymysql", "psycopg2": "psycopg2-binary", "pyodbc": "pyodbc"}


@dataclass(frozen=True)
class Plan:
    files: dict[str, str]  # By name.
    next_step: str


@dataclass(frozen=True)
class Needs:
    jobs: list[Job]
    with_history: bool = True

    @property
    def name(self) -> str:
        return re.sub(r"[^A-Za-z0-9_]+", "-", f"featureaudit {self.jobs[0].name}").rstrip("-")

    @property
    def variables(self) -> list[str]:
        found = {
            name
            for job in self.jobs
            for key, names in variables_in(job.places).items()
            for name in names
            if self.with_history or key != "history"
        }
        return sorted(found - ALWAYS_SET)

    @cached_property
    def _sources(self) -> list[tuple[Job, str]]:
        """As they are written, and with the variables that are set here filled in."""
        return [
            (job, text)
            for job in self.jobs
            for source in filter(None, job.places.inputs)
            for text in (source, os.path.expandvars(source))
        ]

    @property
    def extras(self) -> list[str]:
        found = {
            e for _, s in self._sources for e, form in EXTRAS.items() if re.search(form, s, re.I)
        }
        for job, source in self._sources:
            reading = job.settings.reading
            wanted = {
                "sql": reading.query or reading.table,
                "delta": is_delta(job.config.parent / os.path.expanduser(source)),  # noqa: PTH111
                "dask": job.settings.scheduler,
                "notify": job.places.notify,
            }
            found |= {extra for extra, needed in wanted.items() if needed}
        return sorted(found)

    @property
    def drivers(self) -> list[str]:
        """Those that no extra brings."""
        named = {name for _, s in self._sources for name in re.findall(r"^\w+\+(\w+)://", s)}
        return sorted(DRIVERS[name] for name in named & DRIVERS.keys())

    @property
    def password(self) -> bool:
        """Whether a source may be a database that asks for one."""
        on_disk = r"^(sqlite|duckdb)|\.(db|sqlite3?)$"
        return any(
            re.search(EXTRAS["sql"], source) and not re.search(on_disk, source)
            for _, source in self._sources
        )

    def password_hint(self, how: str) -> str:
        if not self.password:
            return ""
        return f" If the database's URL has no password, set {PASSWORD_VARIABLE} as {how}."
