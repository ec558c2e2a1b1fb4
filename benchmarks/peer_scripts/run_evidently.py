"""Evidently's drift and summary presets, in its own environment: REFERENCE CURRENT."""

import sys

import pandas as pd
from evidently import Report
from evidently.presets import DataDriftPreset, DataSummaryPreset

reference, current = map(pd.read_parquet, sys.argv[1:3])
print(len(Report([DataSummaryPreset(), DataDriftPreset()]).run(current, reference).json()))
