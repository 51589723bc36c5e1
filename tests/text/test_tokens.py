import random
import subprocess
import sys
import unicodedata

import pytest

from ngramdb.text.display import inert, printable

CASES = {
    "“Come in.” He sat.": '" come in . " | he sat .',
    "‘Come in.’ He sat. (It rained.) We left.": "' come in . ' | he sat . | ( it rained . ) | we left .",
    "„Komm.“ Er kam. « Viens. » Il vint.": '" komm . " | er kam . | « viens . » | il vint .',
    "'Tea?' said Mr. J. Lee, e.g. at 3.30 p.m. today.": "' tea ? ' said mr. j. lee , e.g. at 3.30 p.m. today .",
    "Dr. Ng left at 5 p.m. She paid 1,200.50 for No. 7.": "dr. ng left at 5 p.m. | she paid 1,200.50 for no . 7 .",
    "So did I. Then we ate.": "so did i . | then we ate .",
    "В 1815 г. он уехал. Всё.": "в 1815 г. он уехал . | всё .",
    '"Go?" said she. Wait... what? No!!! Really?!': '" go ? " said she . | wait ... what ? | no !!! | really ?!',
    "Wait… what?": "wait ... what ?",
    "ok. see you": "ok . | see you",
    "why? no idea! bye": "why ? | no idea ! | bye",
    "Thanks :) see you :D <3": "thanks :) see you :d <3",
    "fine. ;-) bye :P :* ^_^": "fine . ;-) | bye :p :* ^_^",
    "**Note:** go": "* * note : * * go",
    "don\x92t \x93go\x94": 'don\'t " go "',
    "Anne's book, l'Inde": "anne's book , l'inde",
    "a well-known cat--and _very_ old... snake_case": "a well-known cat -- and very old ... snake_case",
    "mail bo@example.org or see https://example.org/a.b?c=1. #ok @bo": (
        "mail bo@example.org or see https://example.org/a.b?c=1 . | #ok @bo"
    ),
    "(www.example.org/a_(b)), <bo@example.org>": "( www.example.org/a_(b) ) , < bo@example.org >",
    "किताब पढ़ो। अभी": "किताब पढ़ो । | अभी",
    "هل أنت هنا؟ نعم": "هل أنت هنا ؟ | نعم",
    "猫来了。狗走了。": "猫 来 了 。 | 狗 走 了 。",
    "「来た。」ネコだ！": "「 来 た 。 」 | ネ コ だ ！",
    "hi👍🏽👩\u200d🚀ok": "hi 👍🏽 👩\u200d🚀 ok",
    "🇫🇷🇯🇵❤\ufe0f": "🇫🇷 🇯🇵 ❤\ufe0f",
    "a\x0bb\u00a0c\u3000d \0 soft\u00adly": "a b c d softly",
    "\x1b[1;32mgreen\x1b[0m leaf": "green leaf",
    "(hello) [there]": "( hello ) [ there ]",
    "use <s> and </s> here": "use < s > and < / s > here",
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_queries_and_files_are_split_alike(standard, read, text, expected):
    assert " | ".join(map(" ".join, standard.tokenize(text))) == expected
    assert " | ".join(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "token", "count"),
    [
        ("it's\tfine, it’s fine", "it's", 2),
        ("cafe\u0301 café CAFÉ", "café", 3),
        ("\ufeffcat cat\n\ufeffcat", "cat", 3),
        ("İzmir izmir", "izmir", 2),
    ],
)
def test_ways_of_writing_a_word_count_together(new_db, text, token, count):
    db = new_db()
    db.add_text(text)
    assert db.count(token) == count


def test_an_emoticon_is_not_a_word(new_db):
    db = new_db()
    db.add_text("Thanks :) see you :D <3")
    assert [db.count(token) for token in (":)", ":D", "<3", "d", "3")] == [1, 1, 1, 0, 0]


def test_literal_markers_are_text(new_db):
    db = new_db()
    db.add_text("use <s> and </s> here")
    assert db.info().sentences == 1
    assert db.check() == []


def test_no_token_is_empty_or_holds_a_space_or_control(standard):
    rng = random.Random(1)
    alphabet = [*map(chr, [*range(0x180), *range(0x2000, 0x2070)]), *"\u3000\ufeff\u0301猫👍", "www.", "http://"]
    for sentence in standard.tokenize("".join(rng.choices(alphabet, k=20_000))):
        for token in sentence:
            assert token
            assert not any(each.isspace() or unicodedata.category(each) == "Cc" for each in token)


def test_words_are_shown_in_their_usual_spelling(new_db):
    db = new_db()
    db.add_text("I met Zoë in London. The bus left the yard.")
    assert [db.predict(text, 1)[0].word for text in ("i met", "zoë in", "bus left")] == ["Zoë", "London", "the"]
    assert "I" in [each.word for each in db.complete("then i")]
    assert {each.word for each in db.predict("", 2)} == {"I", "The"}


def test_keep_case_counts_spellings_apart(new_db):
    db = new_db(keep_case=True)
    db.add_text("The cat saw the dog and the hen.")
    assert (db.count("The"), db.count("the")) == (1, 2)


def test_whitespace_tokens_are_taken_as_they_stand(new_db):
    db = new_db(tokenizer="whitespace")
    text = "<s> The cat. It’s <unk> </s>\n\n  \nthe END\n"
    assert db.tokenize(text) == [["The", "cat.", "It’s", "<unk>"], ["the", "END"]]
    db.add_text(text)
    assert (db.info().sentences, db.info().tokens, db.count("The"), db.count("<unk>")) == (2, 6, 1, 1)


def test_characters_keep_case_and_spaces(new_db):
    db = new_db(4, unit="char")
    assert db.tokenize("Hi. e\u0301\tx\n \nB ") == [list("Hi. é x"), list("B ")]
    db.add_text("Ab. Cd")
    assert db.generate(seed=1) == "Ab. Cd"


def test_a_plain_query_loads_neither_regex_nor_numpy():
    code = (
        "import sys; from ngramdb.settings import Settings; from ngramdb.text.tokenizers import tokenizer_for;"
        "tokenizer_for(Settings()).sentences('Hi, I want'); sys.exit('regex' in sys.modules or 'numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_text_is_made_safe_to_show():
    assert printable("é\x1b[0m\u202e") == "é\\x1b[0m\\u202e"
    assert [inert(cell) for cell in ("=1+1", "@sum", "a=b")] == ["'=1+1", "'@sum", "a=b"]
