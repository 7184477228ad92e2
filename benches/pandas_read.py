"""Times pandas.read_csv on the folder of Gleeble files that benches/reading.rs hands it.

Prints the seconds for all columns, and for only those that flowstress needs.
"""

import sys
import time
from pathlib import Path

import pandas as pd

NEEDED = ["Time", "Force", "Jaw", "PTemp", "Strain", "Stress", "TC1", "TC2"]


def seconds(folder: Path, columns: list[str] | None) -> float:
    start = time.perf_counter()
    for path in sorted(folder.iterdir()):
        table = pd.read_csv(path, sep="\t", skiprows=[1], usecols=columns)
        assert table["Stress"].dtype == float
    return time.perf_counter() - start


if __name__ == "__main__":
    print(*(seconds(Path(sys.argv[1]), columns) for columns in (None, NEEDED)))
