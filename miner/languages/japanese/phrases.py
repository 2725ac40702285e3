"""The roles of Japanese words in noun phrases."""

import polars as pl

from miner.languages import japanese
from miner.languages.roles import Role, look_up, role_table

# The first that matches counts.
_BY_TAG = {
    Role.NAME: "^名詞-固有名詞",
    Role.NUMBER: "^名詞-数詞",
    Role.ADVERB: "^副詞|^名詞-普通名詞-副詞可能",
    Role.SUFFIX: "^接尾辞-(?:名詞|形状詞)的|^名詞-普通名詞-助数詞可能",
    Role.GERUND: "^名詞-普通名詞-サ変",
    Role.NOUN: "^名詞|^記号",
    Role.ADJECTIVE: "^接頭辞|^形状詞-一般",
    Role.VERB: "^動詞|^形容詞",
    Role.DETERMINER: "^連体詞",
}


def roles(words: pl.Series) -> pl.Series:
    """The usual role of each word."""
    word, tag = pl.col("word"), pl.col("tag")
    by_tag = [pl.when(tag.str.contains(pattern)).then(int(role)) for role, pattern in _BY_TAG.items()]
    tagged = pl.DataFrame({"word": words, "tag": japanese.tag(words)})
    return tagged.select(
        pl.coalesce(
            look_up(word, role_table("japanese", "words")),
            # Out of their sentence, short endings and particles would pass for nouns.
            pl.when(word.str.contains(r"^\p{Hiragana}{1,2}$")).then(int(Role.FUNCTION)),
            pl.when(word.str.contains(r"^[\p{Katakana}ー]+$") & ~tag.str.starts_with("名詞")).then(
                int(Role.NOUN)
            ),
            *by_tag,
            int(Role.FUNCTION),
        )
    ).to_series()
