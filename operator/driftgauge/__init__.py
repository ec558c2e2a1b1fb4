"""Model monitoring from one YAML file, on Kubernetes or a laptop."""
