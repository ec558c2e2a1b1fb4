"""What a tenant may set on the pods of a monitor's Jobs.

This is an allow-list: no field here can take a pod outside Pod Security's `restricted` level.
Each part has Kubernetes' own shape, so its `to_wire()` drops into a pod spec. A field that is not
set is None, so that the cluster's defaults can fill it.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from driftgauge.api.base import Duration, Name, Spec

_QUANTITY_PATTERN = r"^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"

Quantity = (
    Annotated[int, Field(ge=0)] | Annotated[str, Field(pattern=_QUANTITY_PATTERN, max_length=32)]
)
ObjectName = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$", max_length=253)]
VolumeName = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=63)]
FilePath = Annotated[str, StringConstraints(min_length=1, max_length=1024)]
FileMode = Annotated[int, Field(ge=0, le=0o777)]
LabelValue = Annotated[str, StringConstraints(max_length=63)]


class OneOf(Spec):
    """A part in which exactly one of the optional blocks is set."""

    @classmethod
    def choices(cls) -> dict[str, str]:
        """Return the blocks to choose from: each one's name on the wire, by its field name."""
        return {
            name: field.alias or name
            for name, field in cls.model_fields.items()
            if name not in ("name", "prefix")
        }

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        choices = self.choices()
        if sum(getattr(self, name) is not None for name in choices) != 1:
            raise ValueError(f"set exactly one of {', '.join(choices.values())}")
        return self


class ObjectRef(Spec):
    """A Secret or ConfigMap in the monitor's namespace."""

    name: ObjectName
    """The object's name."""
    optional: bool | None = None
    """Whether the pod may start without it."""


class KeyRef(ObjectRef):
    """One key of a Secret or ConfigMap."""

    key: Name
    """The key to read."""


class FieldRef(Spec):
    """A field of the pod."""

    field_path: Name
    """The field, such as `metadata.namespace`."""


class EnvSource(OneOf):
    """Where a variable's value comes from."""

    secret_key_ref: KeyRef | None = None
    """A key of a Secret."""
    config_map_key_ref: KeyRef | None = None
    """A key of a ConfigMap."""
    field_ref: FieldRef | None = None
    """A field of the pod."""


class EnvVar(Spec):
    """An environment variable."""

    name: Name
    """The variable's name."""
    value: str | None = Field(None, max_length=4096)
    """Its value. Anyone who can read the monitor sees it, so keep credentials in a Secret."""
    value_from: EnvSource | None = None
    """Where its value comes from."""

    @model_validator(mode="after")
    def _one_value(self) -> Self:
        if self.value is not None and self.value_from:
            raise ValueError("value cannot be combined with valueFrom")
        return self


class EnvFrom(OneOf):
    """An object whose keys all become environment variables."""

    prefix: Name | None = None
    """What to put before each key."""
    secret_ref: ObjectRef | None = None
    """A Secret."""
    config_map_ref: ObjectRef | None = None
    """A ConfigMap."""


class KeyFile(Spec):
    """A key and the file that it becomes."""

    key: Name
    """The key."""
    path: FilePath
    """The file, relative to the volume."""
    mode: FileMode | None = None
    """The file's permission bits."""


class KeyFiles(Spec):
    """How an object's keys become files."""

    items: list[KeyFile] | None = Field(None, max_length=32)
    """The keys to mount. Default: all, each under its own name."""
    default_mode: FileMode | None = None
    """The files' permission bits."""
    optional: bool | None = None
    """Whether the pod may start without the object."""


class ConfigMapVolume(KeyFiles):
    """A ConfigMap as files."""

    name: ObjectName
    """The ConfigMap's name."""


class SecretVolume(KeyFiles):
    """A Secret as files."""

    secret_name: ObjectName
    """The Secret's name."""


class EmptyDirVolume(Spec):
    """Scratch space that lasts as long as the pod."""

    medium: Literal["", "Memory"] | None = None
    """`Memory`, or empty for the node's disk."""
    size_limit: Quantity | None = None
    """The most that it may hold, such as `10Gi`."""


class ClaimVolume(Spec):
    """A PersistentVolumeClaim."""

    claim_name: ObjectName
    """The claim's name."""
    read_only: bool | None = None
    """Whether every mount of it is read-only."""


class Volume(OneOf):
    """A volume of the pod."""

    name: VolumeName
    """How `volumeMounts` names it."""
    config_map: ConfigMapVolume | None = None
    """A ConfigMap as files."""
    secret: SecretVolume | None = None
    """A Secret as files."""
    empty_dir: EmptyDirVolume | None = None
    """Scratch space that lasts as long as the pod."""
    persistent_volume_claim: ClaimVolume | None = None
    """A PersistentVolumeClaim."""


class VolumeMount(Spec):
    """Where a volume appears in the container."""

    name: VolumeName
    """The volume."""
    mount_path: FilePath
    """The path in the container."""
    sub_path: FilePath | None = None
    """The part of the volume to mount. Default: all of it."""
    read_only: bool | None = None
    """Whether the mount is read-only."""


class Resources(Spec):
    """The container's CPU, memory and other resources."""

    requests: dict[Name, Quantity] | None = Field(None, max_length=16)
    """What the scheduler sets aside, such as `{cpu: 500m, memory: 1Gi}`."""
    limits: dict[Name, Quantity] | None = Field(None, max_length=16)
    """The most that the container may use."""


class Toleration(Spec):
    """A taint that the pod may be scheduled beside."""

    key: Name | None = None
    """The taint's key. Default: any."""
    operator: Literal["Exists", "Equal"] | None = None
    """How the value is matched. Default: `Equal`."""
    value: LabelValue | None = None
    """The taint's value."""
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] | None = None
    """The taint's effect. Default: any."""
    toleration_seconds: int | None = None
    """How long the pod stays after a `NoExecute` taint appears. Default: for ever."""


class JobSpec(Spec):
    """What a tenant may set on the pods of a monitor's Jobs."""

    image: Annotated[str, Field(pattern=r"^\S+$", max_length=512)] | None = None
    """The image to run: the operator's, or one built from it with the model's own packages."""
    env: list[EnvVar] | None = Field(None, max_length=64)
    """Environment variables."""
    env_from: list[EnvFrom] | None = Field(None, max_length=16)
    """Secrets and ConfigMaps whose keys all become environment variables."""
    volumes: list[Volume] | None = Field(None, max_length=16)
    """Volumes: configMap, secret, emptyDir or persistentVolumeClaim."""
    volume_mounts: list[VolumeMount] | None = Field(None, max_length=32)
    """Where the volumes appear in the container."""
    resources: Resources | None = None
    """The container's CPU, memory and other resources."""
    service_account_name: ObjectName | None = None
    """The service account that the pod runs as, such as one bound to a cloud role."""
    node_selector: dict[Name, LabelValue] | None = Field(None, max_length=16)
    """Labels that the pod's node must have."""
    tolerations: list[Toleration] | None = Field(None, max_length=16)
    """Taints that the pod may be scheduled beside."""
    timeout: Duration | None = None
    """How long a Job may take before it is stopped, such as `30m`."""
