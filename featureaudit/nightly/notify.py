"""Sends news through Apprise. A URL is a secret, so a target is only ever known by its number."""

from collections.abc import Sequence
from typing import Any

from featureaudit.errors import InputError
from featureaudit.report.text import printable, shortened

MOST_LINES = 20
LONGEST_LINE = 500
JOINER = "\u2060"


class Notifier:
    def __init__(self, urls: Sequence[str]) -> None:
        """Refuses at once what could never be sent, and not on the night when there is news."""
        self._targets = [_target(url, number) for number, url in enumerate(urls, 1)]

    def send(self, title: str, lines: Sequence[str]) -> list[str]:
        """A sentence for each target that did not take it."""
        if len(lines) > MOST_LINES:
            lines = [*lines[:MOST_LINES], f"And {len(lines) - MOST_LINES:,} more, in the report."]
        body = "\n".join(map(_inert, lines))
        # Given as text, it is escaped for whichever markup the service reads.
        return [
            f"Could not notify target {number} ({target[0].service_name}). Check its URL, and that "
            "the service can be reached."
            for number, target in enumerate(self._targets, 1)
            if not target.notify(body, title, notify_type="warning", body_format="text")
        ]


def _target(url: str, number: int) -> Any:
    try:
        from apprise import Apprise
    except ImportError:
        raise InputError("`notify` needs Apprise: install featureaudit[notify].") from None
    target = Apprise()
    if not target.add(url):
        raise InputError(
            f"Target {number} of `notify` is no URL that Apprise knows. It takes Slack's and "
            "Teams' webhooks, mailtos://USER:PASSWORD@HOST, and jsons://HOST/PATH for any other."
        )
    return target


def _inert(line: str) -> str:
    """Chat services make mentions and links even of plain text, and a label could be either."""
    line = printable(shortened(line, LONGEST_LINE))
    return (
        line.replace("@", f"@{JOINER}").replace("://", f":{JOINER}//").replace("<!", f"<{JOINER}!")
    )
