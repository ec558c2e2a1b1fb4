"""The one rule that turns a measurement into a finding. Pure."""
