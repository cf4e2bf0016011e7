import shlex

import click
import pytest

import featureaudit
from featureaudit.checks.catalogue import all_checks
from featureaudit.cli import main
from tests.cli.helpers import cli


def test_version():
    assert cli("--version").stdout == f"featureaudit {featureaudit.__version__}\n"


@pytest.mark.parametrize("name", main.commands)
def test_a_command_has_examples_that_parse_and_explains_its_options(name):
    command = main.commands[name]
    assert all(p.help for p in command.params if isinstance(p, click.Option))
    examples = cli(name, "--help").stdout.partition("Examples:\n")[2].splitlines()
    assert examples
    for words in map(shlex.split, examples):
        if name != "completion":
            assert words[:2] == ["featureaudit", name]
            command.make_context(name, words[2:])


def test_explain_lists_the_checks_and_explains_each():
    listing = cli("explain").stdout
    for check in all_checks():
        family, short = check.name.split("/")
        assert check.name in listing
        assert check.name in cli("explain", family).stdout
        for spelling in (check.name, short, f"{short}-0123abcd"):
            text = " ".join(cli("explain", spelling).stdout.split())
            assert check.title in text
            assert all(f"{name}=" in text for name in check.thresholds)


def test_explain_suggests_the_nearest_check():
    result = cli("explain", "quality/disguised-mising")
    assert result.exit_code == 2
    assert "Did you mean 'quality/disguised-missing'?" in result.stderr
