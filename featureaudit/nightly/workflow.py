"""The GitHub Actions workflow that runs a config every night."""

import json
import os
import re
import shlex
from datetime import time
from importlib.metadata import distribution
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from featureaudit.errors import InputError
from featureaudit.nightly.config import DEFAULT_HISTORY, Job
from featureaudit.nightly.needs import Needs, Plan
from featureaudit.phrasing import listed
from featureaudit.reading.sources.paths import PASSWORD_VARIABLE

SOURCE = "FEATUREAUDIT_SOURCE"
REPORTS = "featureaudit-reports"
_ON_EVERY_RUNNER = re.compile(r"(GITHUB|RUNNER)_\w+|CI")

_WORKFLOW = """\
name: Nightly data audit
on:
  schedule:
    - cron: "{at.minute} {at.hour} * * *"
  workflow_dispatch:
permissions:
  actions: read
  contents: read
concurrency: {name}
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"{pango}
      - run: {install}
      - name: Fetch the history
        id: history
        uses: actions/cache/restore@v5
        with:
          path: {history}
          key: {key}
          restore-keys: {name}-run-
      # A fetch that fails is only a warning. Going on would put a first run in the history's place.
      - name: Make sure that there is no history
        if: steps.history.outputs.cache-matched-key == ''
        env:
          GH_TOKEN: ${{{{ github.token }}}}
        run: |
          kept=$(gh cache list --repo "$GITHUB_REPOSITORY" --ref "$GITHUB_REF" \\
            --key {name}-run- --json key --jq length)
          if [ "${{kept:-0}}" != 0 ]; then
            echo "::error::The history could not be fetched. Run again; or, to start afresh," \\
              "delete the caches {name}-run-*."
            exit 1
          fi
      - name: Audit
        id: audit
        run: {run}{environment}
      - name: Keep the history
        if: ${{{{ !cancelled() && steps.audit.outcome != 'skipped' }}}}
        uses: actions/cache/save@v5
        with:
          path: {history}
          key: {key}
      - name: Publish tonight's reports
        if: ${{{{ !cancelled() && steps.audit.outcome != 'skipped' }}}}
        uses: actions/upload-artifact@v7
        with:
          name: {name}
          path: {reports}
          include-hidden-files: true
          retention-days: 7
"""
_PANGO = """
      - name: Install what the PDF needs
        run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"""


def github(jobs: list[Job], at: time, install: str | None) -> Plan:
    config = jobs[0].config.resolve()
    root = next((folder for folder in config.parents if (folder / ".git").exists()), config.parent)
    run = f'featureaudit run {shlex.quote(_within(root, config))} --summary "$GITHUB_STEP_SUMMARY"'
    run += f" --collect {REPORTS}"
    histories = sorted({_within(root, config.parent / job.places.history) for job in jobs})
    # A runner has no use for a folder of this machine, and the cache can follow no variable.
    if moved := any(re.search(r"^\.\.(/|$)|[~${*?\[]", path) for path in histories):
        histories, run = [DEFAULT_HISTORY], f"{run} --history {DEFAULT_HISTORY}"
    needs = Needs(jobs, with_history=not moved)
    variables = [name for name in needs.variables if not _ON_EVERY_RUNNER.fullmatch(name)]
    passed = dict.fromkeys([*variables, *[PASSWORD_VARIABLE] * needs.password])
    secrets = "".join(f"\n          {name}: ${{{{ secrets.{name} }}}}" for name in passed)
    install = install or _git_source()
    suffixes = {PurePosixPath(path).suffix.lower() for job in jobs for path in job.places.outputs}
    text = _WORKFLOW.format(
        at=at,
        name=needs.name,
        pango=_PANGO * (".pdf" in suffixes),
        install=_installing(install, needs),
        history=_yaml("\n".join(histories)),
        key=f"{needs.name}-run-${{{{ github.run_id }}}}-${{{{ github.run_attempt }}}}",
        run=_yaml(run),
        environment=f"\n        env:{secrets}" if secrets else "",
        reports=REPORTS,
    )
    step = "Commit this under .github/workflows."
    if not install:
        step += f" Set the repository variable {SOURCE} to a git+https:// URL of featureaudit."
    if variables:
        step += f" Add {listed(variables)} to the repository's secrets."
    return Plan({f"{needs.name}.yml": text}, step + needs.password_hint("a secret"))


def _git_source() -> str | None:
    """The commit that this copy was installed from, if GitHub's machines can fetch it too."""
    origin = json.loads(distribution("featureaudit").read_text("direct_url.json") or "{}")
    url, control = urlsplit(origin.get("url", "")), origin.get("vcs_info", {})
    if control.get("vcs") != "git" or url.scheme != "https" or "@" in url.netloc:
        return None
    return f"git+{url.geturl()}@{control['commit_id']}"


def _installing(source: str | None, needs: Needs) -> str:
    """Never the bare name: on a public index, that could be anyone's package."""
    extras = f"[{','.join(needs.extras)}]" if needs.extras else ""
    drivers = "".join(f" {package}" for package in needs.drivers)
    if source is None:
        wanted = f'"featureaudit{extras} @ ${{{SOURCE}:?Set this repository variable}}"'
        variable = f"\n        env:\n          {SOURCE}: ${{{{ vars.{SOURCE} }}}}"
        return _yaml(f"pip install {wanted}{drivers}") + variable
    if named := re.match(r"featureaudit(?:\[(.*?)\])?(?=\s*([@=<>~!]|$))", source):
        wanted = ",".join(
            filter(None, dict.fromkeys([*(named[1] or "").split(","), *needs.extras]))
        )
        source = f"featureaudit{f'[{wanted}]' * bool(wanted)}{source[named.end() :]}"
    elif "://" in source:
        source = f"featureaudit{extras} @ {source}"
    elif not source.endswith("]"):
        source += extras
    return _yaml(f"pip install {shlex.quote(source)}{drivers}")


def _within(root: Path, path: Path) -> str:
    relative = Path(os.path.relpath(path, root)).as_posix()
    return f"./{relative}" if relative.startswith(("-", "!", "#")) else relative


def _yaml(text: str) -> str:
    if "${{" in text:
        raise InputError("GitHub would read the ${{ in a path as an expression. Rename it.")
    return json.dumps(text, ensure_ascii=False)  # Every JSON string is a YAML string.
