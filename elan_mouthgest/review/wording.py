"""Names in sentences."""

from elan_mouthgest.records import Signer


def signer_name(signer: Signer, nameless: str = "the signer") -> str:
    """Such as `signer A (ber-12)`."""
    if not (signer.tag or signer.participant):
        return nameless
    has_both = signer.tag and signer.participant not in ("", signer.tag)
    return f"signer {signer.name}" + (f" ({signer.participant})" if has_both else "")
