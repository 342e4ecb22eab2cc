"""Parsing and printing ELAN's XML, within limits and without following anything it points to."""

import codecs
import re
from pathlib import Path
from typing import Any, TypeAlias

from lxml import etree

from elan_mouthgest.errors import MouthGestError

Element: TypeAlias = etree._Element

MAX_EAF_BYTES = 200_000_000
_ORDER = (
    "LICENSE HEADER TIME_ORDER TIER LINGUISTIC_TYPE LOCALE LANGUAGE CONSTRAINT CONTROLLED_VOCABULARY "
    "LEXICON_REF REF_LINK_SET EXTERNAL_REF"
)
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def read_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise MouthGestError(f"{path} is not a regular file.")
        if path.stat().st_size > MAX_EAF_BYTES:
            raise MouthGestError(f"{path} is larger than {MAX_EAF_BYTES // 10**6} MB. Split it in ELAN.")
        return path.read_bytes()
    except OSError as error:
        raise MouthGestError(f"{path} cannot be read: {error.strerror}.") from error


def parse(data: bytes, path: Path) -> Element:
    """The root of an ELAN document. libxml2 itself refuses more than 256 levels and texts over 10 MB."""
    if not data.strip():
        raise MouthGestError(f"{path} is empty. Restore it from a backup.")
    # Notepad saves UTF-16 and leaves the declaration saying UTF-8.
    utf16 = {codecs.BOM_UTF16_LE: "UTF-16LE", codecs.BOM_UTF16_BE: "UTF-16BE"}.get(data[:2])
    parser = etree.XMLParser(resolve_entities=False, no_network=True, strip_cdata=False, encoding=utf16)
    try:
        root = etree.fromstring(data if utf16 else data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise MouthGestError(f"{path} {_explain(error)}") from error
    declarations: Any = root.getroottree().docinfo.internalDTD
    if declarations is not None and (
        declarations.entities() or next(root.iter(etree.Entity), None) is not None
    ):
        raise MouthGestError(f"{path} {_ENTITIES}")
    if root.tag != "ANNOTATION_DOCUMENT":
        raise MouthGestError(f"{path} is XML, but not an ELAN document: it starts with <{root.tag}>.")
    return root


def parse_header(path: Path) -> Element:
    """The root with the media links, from reading only the start of the file."""
    try:
        with path.open("rb") as file:
            for _, node in etree.iterparse(file, ("start",), tag="TIME_ORDER", resolve_entities=False):
                return node.getroottree().getroot()
    except (OSError, etree.XMLSyntaxError):
        pass  # The full reader knows more encodings, and words the errors.
    return parse(read_bytes(path), path)


_ENTITIES = "uses XML entities of its own, which ELAN never writes. They are refused as unsafe."


def _explain(error: etree.XMLSyntaxError) -> str:
    reason = " ".join(str(error.msg).split())
    if "depth" in reason and "entity" not in reason.lower():
        return "is nested more than 256 levels deep, which no ELAN file is."
    if "amplification" in reason or "entity reference loop" in reason or "entity nesting" in reason:
        return _ENTITIES
    if "encoding" in reason.lower():
        return f"is not in the encoding that it declares ({reason}). Save it as UTF-8."
    return f"is damaged or not an ELAN file ({reason}). If ELAN cannot open it either, restore a backup."


def serialise(root: Element, crlf: bool = False) -> bytes:
    """UTF-8, as ELAN writes it."""
    body = etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=False)
    data = b'<?xml version="1.0" encoding="UTF-8"?>\n' + body + b"\n"
    return data.replace(b"\n", b"\r\n") if crlf else data


def storable(text: str) -> str:
    """`text` without the control characters that XML cannot hold."""
    return _NOT_XML.sub("", text)


def element(tag: str, *children: Element, text: str | None = None, **attributes: str | None) -> Element:
    """A new element. Attributes that are None are left out."""
    new = etree.Element(tag, {key: storable(value) for key, value in attributes.items() if value is not None})
    new.text = text and storable(text)
    new.extend(children)
    return new


def insert(parent: Element, new: Element, before: Element | None = None) -> Element:
    """Put `new` in front of `before`, or last, indented as the rest of the file is."""
    ancestors = list(parent.iterancestors())
    unit = (((ancestors[-1] if ancestors else parent).text or "").rpartition("\n")[2]) or "    "
    unit = unit if unit.isspace() else "    "
    level = len(ancestors) + 1
    etree.indent(new, unit, level=level)
    new.tail = "\n" + unit * level
    if before is not None:
        before.addprevious(new)
        return new
    last = next(parent.iterchildren(reversed=True), None)
    if last is None:
        parent.text, new.tail = new.tail, "\n" + unit * (level - 1)
    else:
        last.tail, new.tail = new.tail, last.tail
    parent.append(new)
    return new


def insert_section(root: Element, new: Element) -> Element:
    """Add a child of the root where the schema wants it."""
    order = _ORDER.split()
    earlier = order[: order.index(new.tag) + 1]
    previous = next((child for child in root.iterchildren(reversed=True) if child.tag in earlier), None)
    return insert(root, new, next(iter(root), None) if previous is None else previous.getnext())


def discard(old: Element) -> None:
    parent, previous = old.getparent(), old.getprevious()
    assert parent is not None
    if old.getnext() is None and previous is not None:
        previous.tail = old.tail
    parent.remove(old)


def child_with(parent: Element, tag: str, attribute: str, value: str | None) -> Element | None:
    return next((child for child in parent.iterchildren(tag) if child.get(attribute) == value), None)
