"""Learns from a wavesim dataset which change would gain most, and says so for rocprofv3 captures.

python best_change.py DATASET             scores the model on the kernel families of the test split
python best_change.py DATASET CAPTURE...  names the best change for each kernel of the captures
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from features import COLUMNS, features
from sklearn.ensemble import ExtraTreesRegressor

MOST_SAMPLES = 2000
# Of each training run, so that the model learns how noisy a few samples are.
DRAWS = 3
CLEAR_LEAD = 1.25
CHANGES = ["latency", "bandwidth", "valu", "matrix", "bank_conflicts", "barriers", "fetch", "dependencies"]
CHANGES += ["occupancy", "transcendental"]
# What a reader of a profile would try for its largest stall reason.
CURES = {
    "WAITCNT": "latency",
    "ARBITER_NOT_WIN": "valu",
    "ARBITER_WIN_EX_STALL": "bandwidth",
    "BARRIER_WAIT": "barriers",
    "ALU_DEPENDENCY": "dependencies",
    "NO_INSTRUCTION_AVAILABLE": "fetch",
}


class Dataset:
    """The runs that have stochastic samples."""

    def __init__(self, folder: Path) -> None:
        samples = pd.read_parquet(folder / "stochastic", columns=["run", *COLUMNS])
        self.samples = dict(list(samples.groupby("run")))
        self.runs = pd.read_parquet(folder / "runs.parquet").set_index("run").loc[list(self.samples)]
        # The share of the time that a change saves is bounded, where its speed-up is not.
        speed_ups = self.runs[[f"speed_up_{change}" for change in CHANGES]].fillna(1)
        self.saved = (1 - 1 / speed_ups).set_axis(CHANGES, axis="columns")

    def table(self, columns: Sequence[str] = COLUMNS, most: int = MOST_SAMPLES, draws: int = 1) -> pd.DataFrame:
        """Gives rows of features for each run, as if only so many samples with these columns had been captured."""
        random, rows = np.random.default_rng(1), []
        for samples in self.samples.values():
            if "issued" not in columns and "reason" in columns:
                samples = samples[~samples.issued]
            kept = samples[list(columns)]
            rows += [features(kept.sample(min(most, len(kept)), random_state=random)) for _ in range(draws)]
        return pd.DataFrame(rows, index=self.runs.index.repeat(draws))

    def predict(self, training: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
        """Trains on some rows of features, and gives the share of time that each change would save for others."""
        model = ExtraTreesRegressor(300, max_features=0.3, random_state=1)
        model.fit(training, self.saved.loc[training.index])
        return pd.DataFrame(model.predict(rows), index=rows.index, columns=CHANGES)

    def advise(self, samples: pd.DataFrame) -> pd.Series[float]:
        """Gives each change's speed-up, from a model that saw no more of a run than these samples show."""
        columns = [name for name in COLUMNS if name in samples]
        training = self.table(columns, min(len(samples), MOST_SAMPLES), DRAWS)
        saved = self.predict(training, pd.DataFrame([features(samples[columns])]))
        return (1 / (1 - saved.mean())).sort_values(ascending=False)


def score(dataset: Dataset, each_family: bool) -> str:
    """Scores the test split, or each family in turn with the model trained on the others."""
    runs, training, rows = dataset.runs, dataset.table(draws=DRAWS), dataset.table()
    folds = [runs.family == family for family in runs.family.unique()] if each_family else [runs.split == "test"]
    guesses = pd.concat([dataset.predict(training.drop(runs.index[fold]), rows[fold]) for fold in folds])
    saved = dataset.saved.loc[guesses.index]
    best, named = saved.idxmax(axis="columns"), guesses.idxmax(axis="columns")
    stalls = rows.loc[guesses.index, list(CURES)].rename(columns=CURES)

    times = np.sort(1 - saved.to_numpy())
    clear = times[:, 1] >= CLEAR_LEAD * times[:, 0]

    lines = [f"{len(best)} runs of {runs.family[best.index].nunique()} kernel families that the model never saw"]
    for name, guess in {"model": named, "largest stall reason": stalls.idxmax(axis="columns")}.items():
        right = guess == best
        gained = saved.to_numpy()[np.arange(len(guess)), saved.columns.get_indexer(pd.Index(guess))]
        near = 1 - gained <= 1.05 * times[:, 0]
        lines.append(f"{name}: the best change in {right.mean():.1%}, and one within 5% of it in {near.mean():.1%}")
        lines.append(f"  of the {clear.sum()} runs whose best leads by {CLEAR_LEAD}x, in {right[clear].mean():.1%}")
    return "\n".join([*lines, "", pd.crosstab(best.rename("best"), named.rename("named")).to_string()])


def kernels_of(capture: Path) -> dict[str, pd.DataFrame]:
    """Reads any capture by way of Parquet, whose columns are the dataset's."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "samples.parquet")
        if subprocess.run(["wavesim", "convert", "--", capture, table], stdout=subprocess.DEVNULL).returncode:
            raise SystemExit(2)
        samples = pd.read_parquet(table)
    known = samples[samples.instruction != ""]
    return {str(name) or capture.name: own for name, own in known.groupby("kernel", observed=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("captures", type=Path, nargs="*")
    parser.add_argument("--each-family", action="store_true", help="leave out each family in turn")
    options = parser.parse_args()
    if not (options.dataset / "runs.parquet").exists() or not (options.dataset / "stochastic").exists():
        parser.error(f"{options.dataset} is not a finished dataset with stochastic samples")
    dataset = Dataset(options.dataset)
    if not options.captures:
        if dataset.runs.split.nunique() < 2:
            parser.error(f"{options.dataset} has only one split; it needs more kernel families")
        print(score(dataset, options.each_family))
    for capture in options.captures:
        for kernel, samples in kernels_of(capture).items():
            gains = ", ".join(f"{change} {gain:.2f}x" for change, gain in dataset.advise(samples).head(3).items())
            print(f"{kernel} ({len(samples)} samples): {gains}")


if __name__ == "__main__":
    main()
