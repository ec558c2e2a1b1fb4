"""Results for people: the terminal table, the HTML report and MLflow metrics."""
