"""SHA-2 from Python's own modules. `hashlib` loads OpenSSL, an eighth of an append's time."""

import sys

__all__ = ["sha256", "sha512"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import sha256, sha512
else:
    try:
        if sys.version_info >= (3, 12):
            from _sha2 import sha256, sha512
        else:
            from _sha256 import sha256
            from _sha512 import sha512
    except ImportError:  # some distributions build Python without them
        from hashlib import sha256, sha512
