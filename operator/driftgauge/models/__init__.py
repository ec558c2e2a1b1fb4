"""MLflow models: resolve, load, predict."""
