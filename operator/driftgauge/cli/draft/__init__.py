"""The manifest that `driftgauge init` proposes: look at the inputs, guess, and write it down."""
