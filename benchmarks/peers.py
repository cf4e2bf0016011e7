"""The other tools, each in an environment of its own: CSV in, HTML out."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

NO_TELEMETRY = {
    "YDATA_PROFILING_NO_ANALYTICS": "1",
    "SCARF_NO_ANALYTICS": "true",
    "DO_NOT_TRACK": "1",
    "DISABLE_LATEST_VERSION_CHECK": "1",
    "DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY": "1",
}


@dataclass(frozen=True)
class Peer:
    name: str
    requirements: str
    script: str  # Reads the file `data`, and writes the file `out`.

    def command(self, work: Path, data: Path, out: Path) -> list[str]:
        script = f"import sys; data, out = sys.argv[1:]\n{self.script}"
        return [str(self.python(work)), "-c", script, str(data), str(out)]

    def python(self, work: Path) -> Path:
        home = work / self.name
        python, ready = home / "bin" / "python", home / "ready"
        if not ready.exists():
            uv = shutil.which("uv") or str(Path(__file__).parents[1] / ".tools" / "bin" / "uv")
            subprocess.run([uv, "venv", "-q", "--clear", "-p", sys.executable, home], check=True)
            install = [
                uv,
                "pip",
                "install",
                "-q",
                "--no-config",
                "--compile-bytecode",
                "-p",
                str(python),
            ]
            subprocess.run([*install, *self.requirements.split()], check=True)
            ready.touch()
        return python


PROFILING = Peer(
    "fg-data-profiling",
    "fg-data-profiling==4.20.*",
    """
import pandas as pd
from data_profiling import ProfileReport
frame = pd.read_csv(data, parse_dates=["timestamp"])
ProfileReport(frame, minimal=True, progress_bar=False).to_file(out)
""",
)
DEEPCHECKS = Peer(
    "deepchecks",
    "deepchecks==0.19.1 setuptools<81 scikit-learn<1.8 numpy<2 plotly<6 pandas<3 ipywidgets<8",
    """
import pandas as pd
from deepchecks.tabular import Dataset
from deepchecks.tabular.suites import data_integrity, train_test_validation
frame = pd.read_csv(data, parse_dates=["timestamp"])
categories = [name for name in frame if name.startswith("category")]
roles = dict(label="target", index_name="id", datetime_name="timestamp", cat_features=categories)
half = len(frame) // 2
data_integrity().run(Dataset(frame, **roles)).save_as_html(out)
parts = Dataset(frame[:half], **roles), Dataset(frame[half:], **roles)
train_test_validation().run(*parts).save_as_html(out + ".split.html")
""",
)
SKRUB = Peer(
    "skrub",
    "skrub==0.11.* polars pyarrow",
    """
import polars as pl
from skrub import TableReport
frame = pl.read_csv(data, try_parse_dates=True)
TableReport(frame, plot_distributions=True, compute_associations=True, verbose=0).write_html(out)
""",
)
POINTBLANK = Peer(
    "pointblank",
    "pointblank==1.1.1 polars importlib_resources great-tables<1",
    """
import pointblank as pb, polars as pl
report = pb.DataScan(pl.read_csv(data, try_parse_dates=True)).get_tabular_report()
open(out, "w", encoding="utf-8").write(report.as_raw_html())
""",
)
