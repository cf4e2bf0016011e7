import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from featureaudit.nightly import workflow as workflows
from tests.cli.helpers import ROOT, WITH_COMMAND, cli

PASSWORD = "FEATUREAUDIT_DB_PASSWORD"
AWKWARD = 'my data 100% it\'s $HOME "x" \\\\ \\%'


def validate(program, *words):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def config(folder):
    (home := folder / AWKWARD).mkdir()
    config = home / "featureaudit.toml"
    config.write_text('[audits.t]\nsource = "../data.csv"\ndepth = "quick"\noutputs = ["r.json"]')
    return config


@pytest.fixture
def with_secret(config):
    config.write_text(config.read_text().replace("../data.csv", "${DB_URL}"))
    return config


def test_cron_accepts_the_line(config):
    assert cli("schedule", config, "--at", "04:30", "-o", ".").exit_code == 0
    assert Path("featureaudit-t.cron").read_text().startswith("30 4 * * * /")
    if shutil.which("crontab") and "dry run" not in _crontab_usage():
        pytest.skip("this crontab has no dry run")
    validate("crontab", "-n", "featureaudit-t.cron")


def _crontab_usage():
    return subprocess.run(["crontab", "-h"], capture_output=True, text=True).stderr


def test_the_cron_command_runs_in_an_empty_environment(config):
    line = cli("schedule", config).stdout.split(maxsplit=5)[5]
    assert not re.search(r"(?<!\\)%", line), "cron would end the command there"
    assert "\\\\" not in line, "some crons would make one backslash of the two"
    command = line.replace("\\%", "%")
    done = subprocess.run(["/bin/sh", "-c", command], env={}, cwd="/", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert config.with_name("r.json").exists()


def test_systemd_accepts_the_units(with_secret):
    result = cli("schedule", with_secret, "--for", "systemd", "-o", "units")
    assert "DB_URL" in result.stderr
    units = sorted(Path("units").iterdir())
    start = re.search("ExecStart=(.*)", units[0].read_text())[1]
    assert shlex.split(start.replace("%%", "%"))[-2] == str(with_secret)
    assert cli("schedule", with_secret, "--for", "systemd", "-o", "units").exit_code == 2
    assert "featureaudit" not in validate("systemd-analyze", "verify", *units)


def test_actionlint_accepts_the_workflows(with_secret):
    Path(".git").mkdir()
    workflow = cli("schedule", with_secret, "--for", "github").stdout
    assert "DB_URL: ${{ secrets.DB_URL }}" in workflow
    Path("nightly.yml").write_text(workflow)
    validate("actionlint", "nightly.yml")
    validate("actionlint", ROOT / "examples/ci/data-gate.yml")


def test_the_workflow_step_runs_from_the_root_of_the_repository(config):
    Path(".git").mkdir()
    workflow = cli("schedule", config, "--for", "github").stdout
    step = json.loads(re.search(r'run: ("featureaudit run .*)', workflow)[1])
    subprocess.run(step, shell=True, check=True, env=WITH_COMMAND | {"GITHUB_STEP_SUMMARY": "s"})
    assert "data.csv" in Path("s").read_text("utf-8").replace("\\", "")
    assert Path(json.loads(re.search("path: (.*)", workflow)[1]), "t/index.html").exists()


def pip_arguments(config, *options, **variables):
    """What the workflow's first command passes to pip."""
    workflow = cli("schedule", config, "--for", "github", *options).stdout
    step = json.loads(re.search(r'run: ("pip install .*)', workflow)[1])
    script = f'pip() {{ printf "%s\\n" "$@"; }}; {step}'
    done = subprocess.run(script, shell=True, env=variables, capture_output=True, text=True)
    return done.stdout.splitlines()


def installed_from(monkeypatch, url):
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc123"}} if url else None
    record = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(workflows, "distribution", lambda _: record)


def test_the_workflow_installs_the_commit_that_is_in_use(config, monkeypatch):
    installed_from(monkeypatch, "https://git.example/fa.git")
    assert pip_arguments(config)[1:] == ["featureaudit @ git+https://git.example/fa.git@abc123"]
    assert pip_arguments(config, "--install", "./my wheel.whl")[1:] == ["./my wheel.whl"]


@pytest.mark.parametrize("url", [None, "file:///src/fa", "https://token@git.example/fa.git"])
def test_the_workflow_never_installs_by_name_alone(config, monkeypatch, url):
    installed_from(monkeypatch, url)
    assert pip_arguments(config) == []
    given = pip_arguments(config, FEATUREAUDIT_SOURCE="git+https://git.example/a")
    assert given == ["install", "featureaudit @ git+https://git.example/a"]


def test_a_line_break_in_the_path_is_refused(config):
    moved = config.parent.rename("a\n* * * * * b")
    result = cli("schedule", moved)
    assert (result.exit_code, result.stdout) == (2, "")


def steps_of(config, keys, *options):
    Path(".git").mkdir(exist_ok=True)
    config.write_text(f"[audits.t]\n{keys}")
    result = cli("schedule", config, "--for", "github", *options)
    Path("nightly.yml").write_text(result.stdout)
    steps = yaml.safe_load(result.stdout)["jobs"]["audit"]["steps"]
    return {step.get("id") or step.get("name") or next(iter(step)): step for step in steps}


def test_every_schedule_provides_for_the_password(config):
    steps = steps_of(config, 'source = "postgresql://me@db/shop"')
    assert steps["audit"]["env"] == {PASSWORD: f"${{{{ secrets.{PASSWORD} }}}}"}
    for system in ("cron", "systemd", "github"):
        assert PASSWORD in cli("schedule", config, "--for", system).stderr
    assert "EnvironmentFile=-%E/" in cli("schedule", config, "--for", "systemd").stdout
    assert "env" not in steps_of(config, 'source = "sqlite:///shop.db"')["audit"]


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ('source = "shop.sqlite"', ["[sql]"]),
        ('source = "a.csv"\nreference = "mysql+pymysql://db/a"', ["[sql]", "pymysql"]),
        ('source = "lake"\nnotify = "${HOOK}"\nscheduler = "tcp://a:1"', ["[dask,delta,notify]"]),
    ],
)
def test_the_workflow_installs_the_extras_in_use(config, keys, wanted):
    (config.parent / "lake/_delta_log").mkdir(parents=True)
    config.write_text(f"[audits.t]\n{keys}")
    extras, *drivers = wanted
    url = "git+https://git.example/a"
    expected = ["install", f"featureaudit{extras} @ {url}", *drivers]
    assert pip_arguments(config, FEATUREAUDIT_SOURCE=url) == expected
    assert pip_arguments(config, "--install", url) == expected
    assert pip_arguments(config, "--install", f"featureaudit @ {url}") == expected
    assert pip_arguments(config, "--install", "./a.whl")[1] == f"./a.whl{extras}"


@pytest.mark.parametrize("history", ["~/runs", "${HOME}/runs", "${RUNS}", "{}/../far", "../.runs"])
def test_the_workflow_keeps_the_history_and_publishes_only_tonights_reports(
    config, folder, script, history, monkeypatch
):
    monkeypatch.setenv("HOME", str(folder / "home"))
    outputs = f'["{folder}/far/a-{{date}}.md", ".out/.b.json", "${{HOME}}/b.md"]'
    keys = f'source = "../data.csv"\ndepth = "quick"\noutputs = {outputs}'
    steps = steps_of(config, f'{keys}\nhistory = "{history.replace("{}", str(folder))}"')
    assert "env" not in steps["audit"]
    words = shlex.split(steps["audit"]["run"].replace("$GITHUB_STEP_SUMMARY", "summary"))
    assert cli(*words[1:]).exit_code == 0
    assert steps["history"]["with"] | steps["Keep the history"]["with"] == steps["history"]["with"]
    assert Path(steps["history"]["with"]["path"], "t/index.html").exists()
    published = Path(steps["Publish tonight's reports"]["with"]["path"]).glob("t/*")
    names = sorted(re.sub(r"[-\d]", "", path.name) for path in published)
    assert names == [".b.json", "a.md", "b.md", "report.html"]


@pytest.mark.parametrize(("gh", "goes_on"), [("echo 0", True), ("echo 3", False), ("false", False)])
def test_a_history_that_could_not_be_fetched_is_not_replaced(config, gh, goes_on):
    steps = steps_of(config, 'source = "a.csv"\noutputs = ["a.pdf"]')
    script = f"gh() {{ {gh}; }}; {steps['Make sure that there is no history']['run']}"
    done = subprocess.run(["bash", "-e", "-c", script], capture_output=True)
    assert (done.returncode == 0) == goes_on
    assert "steps.audit.outcome != 'skipped'" in steps["Keep the history"]["if"]
    assert "libpango" in steps["Install what the PDF needs"]["run"]
    validate("actionlint", "nightly.yml")
