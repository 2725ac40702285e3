"""What requests may hold, with the limits of each part."""

from datetime import datetime
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, model_validator

from conceptmine import rewriting
from miner.logs.articles import MAX_ARTICLE_CHARACTERS
from miner.logs.cleaning import MAX_QUERY_CHARACTERS, MAX_TITLE_CHARACTERS

MAX_ITEMS = 1_000
# Browsers and servers refuse longer addresses, and an id may be one.
MAX_ID_CHARACTERS = 8_192
MAX_RESULTS = 100

Item = TypeVar("Item")
Items = Annotated[list[Item], Field(max_length=MAX_ITEMS)]
Phrase = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARACTERS)]
QueryText = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS)]
Identifier = Annotated[
    str,
    Field(max_length=MAX_ID_CHARACTERS),
    BeforeValidator(lambda id_: str(id_) if type(id_) is int else id_, json_schema_input_type=str | int),
]
Count = Annotated[int, Field(ge=1, le=MAX_RESULTS, strict=True)]
Boost = Annotated[float, Field(ge=0, le=100, strict=True)]

CLICK_FIELDS = {
    "query": {"description": "What was searched for."},
    "title": {"description": "The title clicked."},
    "doc_id": {"description": "The clicked article's id."},
    "url": {"description": "Its URL, where it has no id."},
    "user_id": {"description": "Stored only as a hash."},
    "time": {"description": "ISO 8601, or since the epoch. Default: now."},
    "clicks": {"description": "0 for a search without a click. Default: 1."},
}


class Body(BaseModel):
    """A misspelt option is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")


class Article(BaseModel):
    """Other fields are ignored, so an article can be sent as it is stored."""

    id: Identifier | None = None
    title: Annotated[str, Field(max_length=MAX_TITLE_CHARACTERS)] | None = None
    text: Annotated[str, Field(max_length=MAX_ARTICLE_CHARACTERS)] | None = None
    url: Annotated[str, Field(max_length=MAX_ID_CHARACTERS)] | None = None
    topic: Annotated[str, Field(max_length=MAX_TITLE_CHARACTERS)] | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.title is None and self.text is None:
            raise ValueError("Give a title or a text")
        return self


class KnownArticle(Article):
    """A stored article by its `id`, or any other by its `title` or `text`."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.id or self.title or self.text):
            raise ValueError("Give an id, a title or a text")
        return self


class ReadArticle(KnownArticle):
    time: datetime | None = Field(None, description="When it was read. Without times, list the latest last.")


class QueriesBody(Body):
    queries: Items[QueryText]


class ArticlesBody(Body):
    articles: Items[Article]


class KeyphrasesBody(ArticlesBody):
    top: Count = 10


class RewriteBody(Body):
    query: QueryText
    fields: list[Annotated[str, Field(pattern=r"^[^\s^]+(\^[0-9]{1,4}(\.[0-9]+)?)?$", max_length=255)]] = (
        Field(list(rewriting.FIELDS), min_length=1, max_length=20, examples=[["title^2", "text"]])
    )
    tags_field: str | None = Field(None, min_length=1, max_length=255, description="Default: the setting.")
    tag_boost: Boost = rewriting.TAG_BOOST
    entity_boost: Boost = rewriting.ENTITY_BOOST


class ChoiceBody(Body):
    limit: Count = 10
    concepts: StrictBool = Field(True, description="False leaves concepts out, as the control arm of a test.")


class RecommendBody(ChoiceBody):
    history: Items[ReadArticle]
    candidates: Items[KnownArticle] | None = Field(None, description="Default: all stored articles.")


class RelatedBody(ChoiceBody):
    article: KnownArticle


class ClicksBody(Body):
    clicks: Items[Annotated[dict[str, Any], Field(json_schema_extra={"properties": dict(CLICK_FIELDS)})]] = (
        Field(
            examples=[[{"query": "kids robes", "title": "Hooded Kids Robe", "doc_id": "17", "user_id": "u1"}]]
        )
    )
    user_ids: StrictBool | None = Field(
        None, description="Whether your log has user ids. Default: yes, once the store has seen one."
    )


class ConceptsBody(Body):
    concepts: Items[Phrase] = Field(min_length=1, description="Ids, or phrases in any variant.")


class RenameBody(Body):
    concept: Phrase
    name: Phrase


class MergeBody(Body):
    concept: Phrase
    into: Phrase


class UndoBody(Body):
    number: int | None = Field(None, ge=1, lt=10**12, strict=True, description="Default: the latest.")
