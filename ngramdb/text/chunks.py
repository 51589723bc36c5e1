"""A chunk is a run of a document's forms, sentence markers included, as the database stores it.

The stored bytes are a four-byte length, that many bytes of zlib-compressed forms joined by newlines, and a
zlib stream of indexes into those forms: their low bytes first, then the next, as far as any index needs.
Forms 0 to 2 are always the markers. A chunk needs nothing outside itself, so workers can write one and
`merge` can copy it. A sentence may run on into the document's next chunk.
"""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramdb.errors import DatabaseError
from ngramdb.settings import BOS, EOS, MARKERS

Ids = NDArray[np.int32]


class Chunk(NamedTuple):
    forms: list[str]
    ids: Ids

    def compact(self) -> "Chunk":
        """The same text with only the forms that it uses."""
        if len(self.ids) * 50 < len(self.forms):  # A short text must not pay for a long list of forms.
            kept = np.union1d(self.ids, range(len(MARKERS)))
        else:
            used = np.zeros(len(self.forms), np.bool_)
            used[self.ids] = used[: len(MARKERS)] = True
            kept = np.flatnonzero(used)
        renumbered = np.empty(len(self.forms), np.int32)
        renumbered[kept] = np.arange(len(kept), dtype=np.int32)
        return Chunk(list(map(self.forms.__getitem__, kept.tolist())), renumbered[self.ids])

    def store(self) -> bytes:
        forms, ids = self
        width = ((len(forms) - 1).bit_length() + 7) // 8
        planes = ids.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :width].T.tobytes()
        text = zlib.compress("\n".join(forms).encode(), 1)
        packer = zlib.compressobj(1, strategy=zlib.Z_HUFFMAN_ONLY)
        return len(text).to_bytes(4, "little") + text + packer.compress(planes) + packer.flush()

    def size(self) -> tuple[int, int]:
        """Its tokens, and the sentences that end in it."""
        sentences = int(np.count_nonzero(self.ids == EOS))
        return len(self.ids) - sentences - int(np.count_nonzero(self.ids == BOS)), sentences


def load(data: bytes) -> Chunk:
    split = 4 + int.from_bytes(data[:4], "little")
    try:
        forms = zlib.decompress(data[4:split]).decode().split("\n")
        planes = np.frombuffer(zlib.decompress(data[split:]), np.uint8)
    except zlib.error as error:
        raise DatabaseError(f"A stored document is damaged ({error}). Restore a backup, or rebuild.") from None
    width = ((len(forms) - 1).bit_length() + 7) // 8
    ids = np.zeros(len(planes) // width, np.int32)
    for place, plane in enumerate(planes.reshape(width, -1)):
        ids |= plane.astype(np.int32) << 8 * place
    return Chunk(forms, ids)


def sentences(text: Iterable[Chunk]) -> Iterator[list[str]]:
    """The forms of each sentence of a document, without its markers."""
    held: list[str] = []
    for forms, ids in text:
        for number in ids.tolist():
            if number == EOS:
                yield held
                held = []
            elif number != BOS:
                held.append(forms[number])
