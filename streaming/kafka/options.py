"""What a worker reads and writes, and how."""

from dataclasses import dataclass

from miner.errors import ConceptMineError
from miner.logs import ReadOptions


@dataclass(frozen=True, kw_only=True)
class StreamOptions:
    """As the settings of the same names. A topic with an empty name is not used."""

    group: str
    click_topics: list[str]
    articles_topic: str
    tags_topic: str
    concepts_topic: str
    dead_letter_topic: str
    user_ids: bool | None
    window_days: int | None
    batch_messages: int
    batch_seconds: float
    reading: ReadOptions

    def __post_init__(self) -> None:
        topics = [*self.inputs(), *self.outputs()]
        if repeated := [topic for topic in topics if topics.count(topic) > 1]:
            raise ConceptMineError(f"The topic {repeated[0]} is named for two purposes. Give each its own.")
        if self.tags_topic and not self.articles_topic:
            raise ConceptMineError(
                "--tags-topic takes the tags of the articles on an --articles-topic. Name one."
            )

    def inputs(self) -> list[str]:
        return list(filter(None, [*self.click_topics, self.articles_topic]))

    def outputs(self) -> list[str]:
        return list(filter(None, [self.tags_topic, self.concepts_topic, self.dead_letter_topic]))
