"""What a tenant may set on the pods of a monitor's Jobs."""

from driftgauge.api.base import Name, Spec


class JobSpec(Spec):
    """What a tenant may set on the pods of a monitor's Jobs."""

    image: Name | None = None
    """The image to run. Default: the operator's."""
