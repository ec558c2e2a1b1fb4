"""NannyML's drift and statistics, in its own environment: REFERENCE CURRENT [METHOD ...]."""

import sys

import nannyml as nml
import pandas as pd

reference, current = map(pd.read_parquet, sys.argv[1:3])
columns = list(reference.columns)
numeric = list(reference.select_dtypes("number").columns)
calculators = [
    nml.UnivariateDriftCalculator(column_names=columns, continuous_methods=sys.argv[3:] or None),
    nml.MissingValuesCalculator(column_names=columns),
    nml.SummaryStatsAvgCalculator(column_names=numeric),
    nml.SummaryStatsStdCalculator(column_names=numeric),
    nml.SummaryStatsMedianCalculator(column_names=numeric),
]
for calculator in calculators:
    print(calculator.fit(reference).calculate(current).to_df().shape)
