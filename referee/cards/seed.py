"""Everything random in a run comes one way from its seed, so no use of it betrays another."""

import hashlib
import hmac
import secrets


def fresh_seed() -> str:
    return secrets.token_hex(32)


def commitment(seed: str) -> str:
    """What a run publishes before it starts: `printf %s SEED | sha256sum`."""
    return hashlib.sha256(seed.encode()).hexdigest()


def derive(seed: str, purpose: str) -> bytes:
    return hmac.digest(seed.encode(), purpose.encode(), "sha256")


def derive_number(seed: str, purpose: str, below: int) -> int:
    # From 256 bits, the remainder's bias is far too small to be seen.
    return int.from_bytes(derive(seed, purpose)) % below
