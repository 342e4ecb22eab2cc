"""Reading a YAML file that a person wrote into a checked record."""

from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from elan_mouthgest.errors import UsageError
from elan_mouthgest.text import fold

MAX_YAML_BYTES = 1_000_000
MAX_YAML_DEPTH = 20


class Record(BaseModel):
    """A frozen record that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


R = TypeVar("R", bound=Record)


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text, so that a class called `no` or `01` keeps its name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        for key, count in Counter(fold(key.value) for key, _ in node.value).most_common(1):
            if count > 1:
                raise yaml.YAMLError(f'the key "{key}" is given twice')
        return {key: value for key, value in mapping.items() if value != ""}


def read_yaml(path: Path, record: type[R]) -> R:
    """The file's content as a `record`. Top-level keys may be spelled like flags, in any letter case."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise UsageError(f"{path} is larger than {MAX_YAML_BYTES:,} bytes. Is it the right file?")
        data = path.read_bytes()
        _refuse_explosive(data)
        content = yaml.load(data, _TextLoader) or {}
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error
    except yaml.reader.ReaderError as error:
        raise UsageError(f"{path} is not Unicode text. Save it as UTF-8.") from error
    except yaml.YAMLError as error:
        problem = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise UsageError(f"{path} is not valid YAML: {problem}") from error
    if not isinstance(content, dict):
        raise UsageError(f'{path} must consist of lines such as "key: value".')
    fields = {fold(key).replace("-", "_").replace(" ", "_"): value for key, value in content.items()}
    return validated(record, fields, str(path))


def validated(record: type[R], fields: dict[str, Any], source: str) -> R:
    """Build a record, or say in the user's words what is wrong with `source`."""
    try:
        return record.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"])
        if problem["type"] == "extra_forbidden":
            known = f" The keys are: {', '.join(record.model_fields)}." if len(problem["loc"]) == 1 else ""
            raise UsageError(f'{source} has the unknown key "{key}".{known}') from error
        reason = problem["msg"].removeprefix("Value error, ")
        found = f' (found "{problem["input"]}")' if isinstance(problem["input"], str | int | float) else ""
        raise UsageError(": ".join(filter(None, (source, key, f"{reason}{found}.")))) from error


def _refuse_explosive(data: bytes) -> None:
    depth = 0
    for event in yaml.parse(data, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_YAML_DEPTH:
            raise yaml.YAMLError(f"it is nested more than {MAX_YAML_DEPTH} levels deep")
        if isinstance(event, yaml.AliasEvent):
            raise yaml.YAMLError(f'"*{event.anchor}" is an alias. Write the value out, or put it in quotes')
