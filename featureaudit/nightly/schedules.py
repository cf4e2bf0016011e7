"""A crontab line or a systemd timer, each quoted by its own rules."""

import re
import shlex
import sys
from datetime import time

from featureaudit.errors import InputError
from featureaudit.nightly.config import Job
from featureaudit.nightly.needs import Needs, Plan
from featureaudit.phrasing import listed


def cron(jobs: list[Job], at: time) -> Plan:
    # cron reads % as a line end, and its makes disagree on a backslash before a backslash. Those
    # stand only within single quotes here, where an empty '' after each settles it.
    command = shlex.join(_command(jobs)).replace("\\", "\\''").replace("%", "\\%")
    step = "Add this line with `crontab -e`. cron mails what it prints to MAILTO."
    needs = Needs(jobs)
    if variables := needs.variables:
        step += f" cron has none of your environment: set {listed(variables)} above the line."
    step += needs.password_hint("a variable above the line")
    return Plan({f"{needs.name}.cron": f"{at.minute} {at.hour} * * * {command}\n"}, step)


def systemd(jobs: list[Job], at: time) -> Plan:
    needs = Needs(jobs)
    name, variables = needs.name, needs.variables
    # With a dash before it, the file need not exist.
    environment = f"EnvironmentFile={'-' * (not variables)}%E/{name}.env"
    program, *arguments = _command(jobs)
    # The leading colon stops systemd from expanding dollar signs.
    words = (re.sub(r'(["\\])', r"\\\1", word) for word in (f":{program}", *arguments))
    service = [
        "[Unit]",
        f"Description=Nightly data audit ({name})",
        "",
        "[Service]",
        "Type=oneshot",
        *([environment] if variables or needs.password else []),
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
    step += needs.password_hint(f"a line of ~/.config/{name}.env")
    files = {f"{name}.service": service, f"{name}.timer": timer}
    return Plan({file: "\n".join(lines) + "\n" for file, lines in files.items()}, step)


def _command(jobs: list[Job]) -> list[str]:
    """It needs no PATH, and -P keeps the folder that it starts in from shadowing the package."""
    words = [sys.executable, "-P", "-m", "featureaudit", "run", str(jobs[0].config), "--quiet"]
    if not all(map(str.isprintable, words)):
        raise InputError("A path holds a line break or the like, which no schedule can. Rename it.")
    return words
