import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {module.parent.relative_to(ROOT) for module in (ROOT / "featureaudit").rglob("*.py")}
    assert set(listed) == {".".join(folder.parts) for folder in folders} | {
        "featureaudit.templates"
    }
