"""YAML as users type it."""

from typing import Any

import yaml

from closepack.errors import InputError


def _plain(node: yaml.Node, depth: int = 0) -> Any:
    """Keep every scalar as text for pydantic to read: YAML would take the SMILES NO for false."""
    if depth > 8:
        raise InputError("the YAML is nested more deeply than any setting")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, depth + 1) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        if node.style == '"' and not node.value.isprintable():
            raise InputError(
                f"a backslash between double quotes turned the text into {node.value!r}: use single quotes"
            )
        return None if node.style is None and node.value in ("", "~", "null") else node.value
    keys = [str(key.value) for key, _ in node.value]
    if len(set(keys)) < len(keys):
        raise InputError(f"`{max(keys, key=keys.count)}` is given twice: keep one")
    return {key: _plain(value, depth + 1) for key, (_, value) in zip(keys, node.value, strict=True)}


def parse_yaml(text: str, origin: str) -> Any:
    """Return dicts, lists, text and None. `origin` names the text in an error."""
    try:
        if sum(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)) > 8:
            raise InputError(f"{origin} has more than 8 aliases")
        node = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        problem = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise InputError(
            f"{origin} is not valid YAML ({problem}). Indent with spaces, put a SMILES or a path "
            "in single quotes, and save as UTF-8"
        ) from None
    return None if node is None else _plain(node)
