"""A naive in-memory model, written from the definitions in exact arithmetic. It shares no code with ngramdb."""

import math
import random
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache


class Naive:
    def __init__(self, sentences, order, min_count=1):
        self.order = order
        self.all_counts = Counter()
        for sentence in sentences:
            padded = ("<s>", *sentence, "</s>")
            for n in range(1, order + 1):
                self.all_counts.update(padded[at : at + n] for at in range(len(padded) - n + 1))
        self.counts = {
            ngram: count
            for ngram, count in self.all_counts.items()
            if count >= min_count or ngram in [("<s>",), ("</s>",)]
        }
        lefts = Counter(ngram[1:] for ngram in self.all_counts)
        self.adjusted = {
            ngram: count if len(ngram) == order or ngram[0] == "<s>" else lefts[ngram]
            for ngram, count in self.all_counts.items()
            if ngram != ("<s>",)
        }
        self.followers = defaultdict(list)
        for ngram in self.adjusted:
            self.followers[ngram[:-1]].append(ngram)
        self.vocabulary = sorted({ngram[0] for ngram in self.counts if len(ngram) == 1} - {"<s>"} | {"<unk>"})
        self.discounts = {n: self._discounts(n) for n in range(1, order + 1)}
        self.kneser_ney, self._weights = cache(self.kneser_ney), cache(self._weights)

    def _discounts(self, n):
        t = Counter(a for ngram, a in self.adjusted.items() if len(ngram) == n)
        if t[1] and t[2] and t[3]:
            y = Fraction(t[1], t[1] + 2 * t[2])
            found = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
            if all(0 < d <= k for k, d in enumerate(found, 1)):
                return found
        return [Fraction(1, 2), Fraction(1), Fraction(3, 2)]

    def _kept(self, ngram):
        if ngram not in self.counts:
            return 0
        return self.adjusted[ngram] - self.discounts[len(ngram)][min(self.adjusted[ngram], 3) - 1]

    def _weights(self, context):
        total = sum(self.adjusted[ngram] for ngram in self.followers[context])
        return total, 1 - Fraction(sum(map(self._kept, self.followers[context]))) / total if total else 1

    def kneser_ney(self, word, context):
        context = context[max(0, len(context) - self.order + 1) :]
        shorter = self.kneser_ney(word, context[1:]) if context else Fraction(1, len(self.vocabulary))
        total, gamma = self._weights(context)
        return Fraction(self._kept((*context, word))) / total + gamma * shorter if total else shorter

    def stupid_backoff(self, word, context):
        context = context[max(0, len(context) - self.order + 1) :]
        if (*context, word) in self.counts:
            return Fraction(self.counts[*context, word], sum(map(self.all_counts.get, self.followers[context])))
        return Fraction(2, 5) * self.stupid_backoff(word, context[1:]) if context else 0

    def matched(self, word, context):
        ngram = (*context, word)
        return max((n for n in range(1, min(len(ngram), self.order) + 1) if ngram[-n:] in self.counts), default=0)

    def top(
        self, context, k, smoothing="kneser-ney", allowed=lambda word: any(map(str.isalnum, word)) and word != "</s>"
    ):
        score = getattr(self, smoothing.replace("-", "_"))
        words = [word for word in self.vocabulary if word != "<unk>" and allowed(word)]
        return sorted(((word, score(word, context)) for word in words), key=lambda pair: (-pair[1], pair[0]))[:k]

    def log10_probs(self, sentence):
        tokens = ["<s>", *(word if word in self.vocabulary else "<unk>" for word in sentence), "</s>"]
        return [math.log10(self.kneser_ney(tokens[at], tuple(tokens[:at]))) for at in range(1, len(tokens))]

    def chain(self, context):
        """The share of each surviving follower of a context."""
        seen = {ngram[-1]: self.counts[ngram] for ngram in self.followers[context] if ngram in self.counts}
        total = sum(seen.values())
        return {word: count / total for word, count in seen.items()}


def corpus(seed, size=300, words=90, repeats=0):
    """Sentences of Zipf-distributed words. With `repeats`, some occur up to that many more times."""
    rng = random.Random(seed)
    vocabulary = [a + b + c for a in "abc" for b in ["", *"aeiou"] for c in ["", *"lmnrst"]][:words]
    random.Random(0).shuffle(vocabulary)
    vocabulary[2:2] = [","]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    sentences = [rng.choices(vocabulary, weights, k=rng.randint(1, 12)) for _ in range(size)]
    for sentence in sentences[: size // 2 if repeats else 0]:
        sentences += [sentence] * rng.randint(1, repeats)
    rng.shuffle(sentences)
    return sentences


def text_of(sentences):
    return "".join(" ".join(sentence) + "\n" for sentence in sentences)
