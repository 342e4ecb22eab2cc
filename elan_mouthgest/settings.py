"""What the user asked for, from a YAML file and from flags or arguments."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from elan_mouthgest.records import Side, SpanMode
from elan_mouthgest.yamlfile import Record, read_yaml, validated

ANY_SIGNER = ""
"""The key in `video` and `face` of a value that names no signer."""

_OneOrMany = BeforeValidator(lambda value: (value,) if isinstance(value, str | Path) else value)
_BySigner = BeforeValidator(lambda value: {ANY_SIGNER: value} if isinstance(value, str | Path) else value)
_AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Settings(Record):
    """The keys of a settings file. Most have a flag of the same name."""

    spans: Annotated[SpanMode, _AnyCase] = "auto"
    gloss_tier: Annotated[tuple[str, ...], _OneOrMany] = ()
    mouth_tier: Annotated[tuple[str, ...], _OneOrMany] = ()
    video: Annotated[dict[str, Path], _BySigner] = Field(default_factory=dict)
    face: Annotated[dict[str, Annotated[Side, _AnyCase]], _BySigner] = Field(default_factory=dict)
    media_dir: Annotated[tuple[Path, ...], _OneOrMany] = ()
    conventions: Path | None = None
    output_dir: Path | None = None
    model: Path | None = None
    threshold: float | None = Field(default=None, ge=0, le=1)
    jobs: int | None = Field(default=None, ge=1)
    device: Annotated[Literal["auto", "cpu", "cuda", "mps"], _AnyCase] = "auto"
    scheduler: str | None = None
    project_tier: Annotated[dict[str, str], _BySigner] = Field(default_factory=dict)
    project_codes: dict[str, str] = Field(default_factory=dict)

    def anchored(self, folder: Path) -> "Settings":
        """With relative paths counted from `folder`."""
        return Settings(**_anchored(self.model_dump(exclude_unset=True), folder))


def load_settings(config: Path | str | None = None, **overrides: Any) -> Settings:
    """The settings in the file `config`, if any, with those of `overrides` that are set on top."""
    if config is None:
        return overridden(Settings(), overrides)
    # Paths in a settings file count from that file, wherever the command is run.
    return overridden(read_yaml(Path(config), Settings).anchored(Path(config).absolute().parent), overrides)


def overridden(settings: Settings, overrides: dict[str, Any]) -> Settings:
    given = {key: value for key, value in overrides.items() if value not in (None, (), [], {})}
    return validated(Settings, settings.model_dump(exclude_unset=True) | given, "The request")


def _anchored(value: Any, folder: Path) -> Any:
    if isinstance(value, Path):
        return folder / value.expanduser()
    if isinstance(value, dict):
        return {key: _anchored(item, folder) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_anchored(item, folder) for item in value)
    return value
