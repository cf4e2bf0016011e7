"""A crontab line, a systemd timer or a GitHub workflow, each quoted by its own rules."""

import json
import os
import re
import shlex
import sys
from dataclasses import dataclass
from datetime import time
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from featureaudit.errors import InputError
from featureaudit.nightly.config import Job
from featureaudit.nightly.places import variables_of
from featureaudit.phrasing import listed

SOURCE = "FEATUREAUDIT_SOURCE"


@dataclass(frozen=True)
class Plan:
    files: dict[str, str]  # By name.
    next_step: str


def cron(jobs: list[Job], at: time) -> Plan:
    # cron reads % as a line end, and its makes disagree on a backslash before a backslash. Those
    # stand only within single quotes here, where an empty '' after each settles it.
    command = shlex.join(_command(jobs)).replace("\\", "\\''").replace("%", "\\%")
    step = "Add this line with `crontab -e`. cron mails what it prints to MAILTO."
    if variables := _variables(jobs):
        step += f" cron has none of your environment: set {listed(variables)} above the line."
    return Plan({f"{_name(jobs)}.cron": f"{at.minute} {at.hour} * * * {command}\n"}, step)


def systemd(jobs: list[Job], at: time) -> Plan:
    name, variables = _name(jobs), _variables(jobs)
    program, *arguments = _command(jobs)
    # The leading colon stops systemd from expanding dollar signs.
    words = (re.sub(r'(["\\])', r"\\\1", word) for word in (f":{program}", *arguments))
    service = [
        "[Unit]",
        f"Description=Nightly data audit ({name})",
        "",
        "[Service]",
        "Type=oneshot",
        *([f"EnvironmentFile=%E/{name}.env"] if variables else []),
        "ExecStart=" + " ".join(f'"{word}"' for word in words).replace("%", "%%"),
    ]
    timer = [
        *service[:3],
        "[Timer]",
        f"OnCalendar=*-*-* {at:%H:%M}:00",
        "Persistent=true",
        "",
        "[Install]",
        "WantedBy=timers.target",
    ]
    step = (
        f"With both files in ~/.config/systemd/user, run `systemctl --user enable --now "
        f"{name}.timer`, and `loginctl enable-linger` to have it run while you are logged out."
    )
    if variables:
        step += f" Set {listed(variables)} in ~/.config/{name}.env."
    files = {f"{name}.service": service, f"{name}.timer": timer}
    return Plan({file: "\n".join(lines) + "\n" for file, lines in files.items()}, step)


_WORKFLOW = """\
name: Nightly data audit
on:
  schedule:
    - cron: "{at.minute} {at.hour} * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: {name}
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: {install}
      - name: Fetch the history
        uses: actions/cache/restore@v4
        with:
          path: {history}
          key: {key}
          restore-keys: {name}-run-
      - name: Audit
        run: {run}{environment}
      - name: Keep the history
        if: always()
        uses: actions/cache/save@v4
        with:
          path: {history}
          key: {key}
      - name: Publish the reports
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: {name}
          path: {history}
          retention-days: 7
"""


def github(jobs: list[Job], at: time, install: str | None) -> Plan:
    name, variables, config = _name(jobs), _variables(jobs), jobs[0].config.resolve()
    root = next((folder for folder in config.parents if (folder / ".git").exists()), config.parent)
    histories = sorted({_within(root, config.parent / job.places.history) for job in jobs})
    files_only = all(job.settings.reading.query is job.settings.reading.table for job in jobs)
    package = "featureaudit" if files_only else "featureaudit[sql]"
    if not install and (source := _git_source()):
        install = f"{package} @ {source}"
    run = f'featureaudit run {shlex.quote(_within(root, config))} --summary "$GITHUB_STEP_SUMMARY"'
    secrets = "".join(f"\n          {v}: ${{{{ secrets.{v} }}}}" for v in variables)
    text = _WORKFLOW.format(
        at=at,
        name=name,
        install=_yaml(f"pip install {shlex.quote(install)}")
        if install
        else _from_variable(package),
        history=_yaml("\n".join(histories)),
        key=f"{name}-run-${{{{ github.run_id }}}}-${{{{ github.run_attempt }}}}",
        run=_yaml(run),
        environment=f"\n        env:{secrets}" if variables else "",
    )
    step = "Commit this under .github/workflows."
    if not install:
        step += f" Set the repository variable {SOURCE} to a git+https:// URL of featureaudit."
    if variables:
        step += f" Add {listed(variables)} to the repository's secrets."
    return Plan({f"{name}.yml": text}, step)


def _git_source() -> str | None:
    """The commit that this copy was installed from, if GitHub's machines can fetch it too."""
    origin = json.loads(distribution("featureaudit").read_text("direct_url.json") or "{}")
    url, control = urlsplit(origin.get("url", "")), origin.get("vcs_info", {})
    if control.get("vcs") != "git" or url.scheme != "https" or "@" in url.netloc:
        return None
    return f"git+{url.geturl()}@{control['commit_id']}"


def _from_variable(package: str) -> str:
    """Never the bare name: on a public index, that could be anyone's package."""
    command = f'pip install "{package} @ ${{{SOURCE}:?Set this repository variable}}"'
    return f"{_yaml(command)}\n        env:\n          {SOURCE}: ${{{{ vars.{SOURCE} }}}}"


def _within(root: Path, path: Path) -> str:
    relative = Path(os.path.relpath(path, root)).as_posix()
    return f"./{relative}" if relative.startswith(("-", "!", "#")) else relative


def _yaml(text: str) -> str:
    if "${{" in text:
        raise InputError("GitHub would read the ${{ in a path as an expression. Rename it.")
    return json.dumps(text, ensure_ascii=False)  # Every JSON string is a YAML string.


def _command(jobs: list[Job]) -> list[str]:
    """It needs no PATH, and -P keeps the folder that it starts in from shadowing the package."""
    words = [sys.executable, "-P", "-m", "featureaudit", "run", str(jobs[0].config), "--quiet"]
    if not all(map(str.isprintable, words)):
        raise InputError("A path holds a line break or the like, which no schedule can. Rename it.")
    return words


def _name(jobs: list[Job]) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", f"featureaudit {jobs[0].name}").rstrip("-")


def _variables(jobs: list[Job]) -> list[str]:
    return sorted({variable for job in jobs for variable in variables_of(job)})
