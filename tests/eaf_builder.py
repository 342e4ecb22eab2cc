"""Small ELAN files for tests, and edits to them such as a person makes in ELAN."""

from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from elan_mouthgest import corpus
from elan_mouthgest.corpus import editing
from elan_mouthgest.corpus.xmlfile import element, insert_section
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.records import Suggestion
from elan_mouthgest.settings import Settings


def make_eaf(path, tiers, media=("clip.mp4",), participants=None, version="3.0"):
    """`tiers` maps names to (start, end, value) rows. `media` holds URLs or (URL, offset) pairs."""
    slots, body = [], []
    for name, rows in tiers.items():
        who = (participants or {}).get(name)
        participant = f" PARTICIPANT={quoteattr(who)}" if who else ""
        body.append(f'<TIER LINGUISTIC_TYPE_REF="plain" TIER_ID={quoteattr(name)}{participant}>')
        for start, end, value in rows:
            n = len(slots)
            slots += [(start, n + 1), (end, n + 2)]
            body.append(
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n // 2 + 1}" TIME_SLOT_REF1="ts{n + 1}" '
                f'TIME_SLOT_REF2="ts{n + 2}"><ANNOTATION_VALUE>{escape(value)}</ANNOTATION_VALUE>'
                "</ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        body.append("</TIER>")
    links = [(each, 0) if isinstance(each, str) else each for each in media]
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" FORMAT="{version}" VERSION="{version}" '
        'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        f'xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv{version}.xsd">',
        '<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">',
        *(
            f'<MEDIA_DESCRIPTOR MEDIA_URL={quoteattr(url)} MIME_TYPE="video/mp4" TIME_ORIGIN="{offset}"/>'
            for url, offset in links
        ),
        "</HEADER><TIME_ORDER>",
        *(f'<TIME_SLOT TIME_SLOT_ID="ts{n}" TIME_VALUE="{time}"/>' for time, n in sorted(slots)),
        "</TIME_ORDER>",
        *body,
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="plain" TIME_ALIGNABLE="true"/>',
        "</ANNOTATION_DOCUMENT>",
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("\n".join(lines).encode())
    return path


def opened(path, **settings):
    """The document and its signers."""
    document = corpus.open_document(path)
    return document, *corpus.find_signers(document, Settings(**settings))


def suggestion(start, end, label="MO04", score=0.8):
    return Suggestion(start, end, ((label, score), ("none", round(1 - score, 2))))


def suggest(path, suggestions, signer=0, model="m1"):
    document, *signers = opened(path)
    corpus.write_suggestions(document, signers[signer], suggestions, default_inventory(), model, model)
    return document.save()


def decide(path, annotator, add, remove=(), signer=0):
    document, *signers = opened(path)
    displaced = corpus.write_decisions(document, signers[signer], annotator, add, remove, default_inventory())
    document.save()
    return displaced


def rows(path, tier):
    return [(each.start_ms, each.end_ms, each.value) for each in corpus.open_document(path).annotations(tier)]


def add_dependent_tier(path, name, parent, constraint="Symbolic_Association", values=None):
    """`values` maps the start of a parent annotation to its child's value."""
    document = corpus.open_document(path)
    kind = element("LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=name, CONSTRAINTS=constraint)
    insert_section(document.root, kind)
    editing.add_tier(document, name, name, parent=parent)
    parents = {each.start_ms: each.id for each in document.annotations(parent)}
    editing.add_children(document, name, {parents[start]: value for start, value in (values or {}).items()})
    document.save()


def edit_in_elan(path, tier, start, value=None, end=None, delete=False):
    """Change the annotation that begins at `start`, without going through our writer."""
    document = corpus.open_document(path)
    root, node = (
        document.root,
        next(each.node for each in document.annotations(tier) if each.start_ms == start),
    )
    if value is not None:
        node.find("ANNOTATION_VALUE").text = value
    if end is not None:
        root.find(f".//TIME_SLOT[@TIME_SLOT_ID='{node.get('TIME_SLOT_REF2')}']").set("TIME_VALUE", str(end))
    if delete:
        for gone in [
            node,
            *root.findall(f".//REF_ANNOTATION[@ANNOTATION_REF='{node.get('ANNOTATION_ID')}']"),
        ]:
            gone.getparent().getparent().remove(gone.getparent())
    path.write_bytes(etree.tostring(root, encoding="UTF-8"))


def replace_text(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
