import shutil
import subprocess

import pytest
from oracle import Naive, corpus
from support import assert_views_match, sql


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize(("seed", "repeats", "pieces"), [(1, 0, 1), (2, 4, 1), (3, 0, 3), (4, 4, 3)])
def test_views_equal_the_naive_model(model, order, seed, repeats, pieces):
    sentences = corpus(seed, 200, repeats=repeats)
    db = model(*(sentences[at::pieces] for at in range(pieces)), order=order, path="a.db")
    assert_views_match("a.db", Naive(sentences, order))
    assert db.check() == []


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("pieces", [1, 2])
def test_counting_in_many_parts_changes_nothing(model, small_parts, order, pieces):
    sentences = [*corpus(5, 250, repeats=2), ["la"] * 400, *[["la", "di", "da"]] * 200]
    db = model(*(sentences[at::pieces] for at in range(pieces)), order=order, path="a.db")
    assert_views_match("a.db", Naive(sentences, order))
    assert db.check() == []


def test_a_literal_unk_is_the_unknown_word(model):
    sentences = [["a", "<unk>", "b"], ["<unk>", "b"], ["a", "b"]]
    db = model(sentences, order=2, path="a.db")
    assert_views_match("a.db", Naive(sentences, 2))
    assert "<unk>" not in [each.token for each in db.predict("a", 10, punctuation=True)]
    assert "<unk>" not in db.generate(count=30, seed=1)


def test_order_20(model):
    sentences = [[f"w{(at * step) % 7}" for at in range(24)] for step in (1, 2, 1)]
    model(sentences, order=20, path="a.db")
    assert_views_match("a.db", Naive(sentences, 20))


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs the sqlite3 shell")
def test_views_answer_in_the_stock_shell_at_order_20(model):
    sentences = [list("abcdefghijklmnopqrstuvwxyz")]
    model(sentences, order=20, path="a.db")
    query = "SELECT w20, count FROM ngrams_20 WHERE w1='a'; SELECT probability FROM kneser_ney_20 WHERE w1='a'"
    found = subprocess.run(["sqlite3", "a.db", query], capture_output=True, text=True, check=True).stdout.split()
    assert found[0] == "t|1"
    assert float(found[1]) == pytest.approx(Naive(sentences, 20).kneser_ney("t", tuple(sentences[0][:19])))


@pytest.mark.parametrize("view", ["ngrams_3", "kneser_ney_3"])
def test_a_query_that_fixes_the_context_seeks(model, view):
    model(corpus(1), path="a.db")
    plan = [row[-1] for row in sql("a.db", f"EXPLAIN QUERY PLAN SELECT * FROM {view} WHERE w1='a' AND w2='b'")]
    assert "SEARCH c USING PRIMARY KEY (w1=? AND w2=?)" in plan
    assert not {"SCAN c", "SCAN t1", "SCAN t2", "SCAN t3", "SCAN counts_2", "SCAN counts_3"} & {
        " ".join(step.split()[:2]) for step in plan
    }


def test_every_table_and_view_has_a_comment(model):
    model(path="a.db")
    made = sql("a.db", "SELECT name, sql FROM sqlite_master WHERE type IN ('table', 'view')")
    assert len(made) > 30
    assert [name for name, text in made if "-- " not in text] == []
