"""Tokenising at corpus speed: the tokenizer sees each distinct piece once, and numpy does the rest."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ngramdb.settings import BOS, EOS, MARKERS
from ngramdb.text import sentences
from ngramdb.text.chunks import Chunk, Ids
from ngramdb.text.tokenizers import BREAK, Tokenizer


class Numbering(dict[str, int]):
    """Gives each new key the number that `admit` returns for it."""

    def __init__(self, admit: Callable[[str], int]) -> None:
        self._admit = admit

    def __missing__(self, key: str) -> int:
        number = self[key] = self._admit(key)
        return number


def numbers(numbering: dict[str, int], keys: Sequence[str]) -> Ids:
    return np.fromiter(map(numbering.__getitem__, keys), np.int32, len(keys))


class BulkTokenizer:
    """Remembers up to about `capacity` pieces from one block to the next."""

    def __init__(self, tokenizer: Tokenizer, capacity: int) -> None:
        self.tokenizer, self.capacity = tokenizer, capacity
        self._pieces = Numbering(self._admit_piece)
        self._form_ids = Numbering(self._admit_form)
        self.forget()

    def forget(self) -> None:
        self._forms = [*MARKERS, BREAK]
        self._shapes = bytearray(sentences.ANY_WORD * len(MARKERS) + sentences.PASSAGE_END)
        self._form_ids.clear()
        self._form_ids.update({form: number for number, form in enumerate(self._forms)})
        # Piece p is made of the forms _contents[_offsets[p]:_offsets[p + 1]].
        self._pieces.clear()
        self._offsets = array("i", [0])
        self._contents = array("i")
        self._weight = 0

    def _admit_form(self, form: str) -> int:
        self._forms.append(form)
        self._shapes += self.tokenizer.shape(form)
        self._weight += 1
        return len(self._forms) - 1

    def _admit_piece(self, piece: str) -> int:
        self._contents.extend(map(self._form_ids.__getitem__, self.tokenizer.forms(piece)))
        self._offsets.append(len(self._contents))
        self._weight += 1 + len(piece) // 16
        return len(self._offsets) - 2

    def _ids(self, block: str) -> Ids:
        pieces = numbers(self._pieces, self.tokenizer.pieces(block))
        offsets = np.frombuffer(self._offsets, np.int32)
        starts = offsets[pieces]
        sizes = offsets[pieces + 1] - starts
        places = np.repeat(starts - sizes.cumsum(dtype=np.int32) + sizes, sizes)
        places += np.arange(len(places), dtype=np.int32)
        ids: Ids = np.frombuffer(self._contents, np.int32)[places]
        return ids

    def chunks(self, blocks: Iterable[str]) -> Iterator[Chunk]:
        """The chunks of one document."""
        inside = False
        for block in blocks:
            if self._weight > self.capacity:
                self.forget()
            ids = self._ids(block)
            if not len(ids):
                continue
            real = ids != len(MARKERS)
            follows = np.concatenate([[inside], real])
            cut = ~real
            if self.tokenizer.finds_sentences:
                ends = sentences.ends(np.frombuffer(self._shapes, np.uint16)[ids].tobytes())
                cut[ends[:-1] if ends and ends[-1] == len(ids) else ends] = True
            closes, opens = cut & follows[:-1], real & (cut | ~follows[:-1])
            inside = bool(real[-1])
            after = (closes.astype(np.int8) + opens + real).cumsum(dtype=np.int32)
            if after[-1]:
                marked = np.full(after[-1], EOS, np.int32)
                marked[after[opens] - 2] = BOS
                marked[after[real] - 1] = ids[real]
                yield Chunk(self._forms, marked).compact()
