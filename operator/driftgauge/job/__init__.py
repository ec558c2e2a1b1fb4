"""What a Job runs: read the run, call the engine, write the summary."""
