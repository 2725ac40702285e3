"""The settings for a store on a search server, and for the index of articles."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, SecretStr

from conceptmine.search.address import Access, Address, StoreUrl
from miner.errors import ConceptMineError


@dataclass(frozen=True)
class IndexFields:
    """As the settings of the same names."""

    title: str | None
    text: str | None
    url: str | None
    topic: str | None
    id: str | None
    updated: str | None
    tags: str


@dataclass(frozen=True)
class IndexLocation:
    server: Address
    name: str
    fields: IndexFields


class SearchSettings(BaseModel):
    store: str = Field("conceptmine.db", min_length=1)
    store_api_key: SecretStr | None = None
    store_username: str | None = None
    store_password: SecretStr | None = None
    store_ca_file: Path | None = None

    index_url: SecretStr | None = None
    """The server that holds the articles. None stands for the store's."""
    index_api_key: SecretStr | None = None
    index_username: str | None = None
    index_password: SecretStr | None = None
    index_ca_file: Path | None = None

    title_field: str | None = None
    """Here and in the next three, None stands for a field with a usual name, and "" for no field."""
    text_field: str | None = None
    """One or more, with commas between."""
    url_field: str | None = None
    topic_field: str | None = None
    id_field: str | None = None
    """Holds the id by which clicks name an article. None stands for the document's own `_id`."""
    updated_field: str | None = None
    tags_field: str = Field("conceptmine", pattern=r"^[A-Za-z][\w-]*$")

    def locate(self, store: str) -> str:
        """A path as it is, or a URL with the credentials for it."""
        if "://" not in store or isinstance(store, StoreUrl):
            return store
        return StoreUrl.of(Address.parse(store, self._access("store")))

    def locate_index(self, index: str) -> IndexLocation:
        """From the name of an index or alias, or from its URL."""
        own = self._access("index")
        store = self.store.address if isinstance(self.store, StoreUrl) else None
        if "://" in index:
            server, index = Address.parse(index, own).split_name()
        elif self.index_url:
            server = Address.parse(self.index_url.get_secret_value(), own)
        elif store:
            server = Address.parse(str(store.split_name()[0]), own)
        else:
            raise ConceptMineError(
                "Which server holds the index? Write --index https://HOST:9200/NAME, "
                "or set CONCEPTMINE_INDEX_URL."
            )
        if not re.fullmatch(r"[^_/\s][^/\s]*", index) or not index.strip("."):
            raise ConceptMineError(f"Give the name of an index or alias, as in --index {server}/articles")
        fields = IndexFields(
            title=self.title_field,
            text=self.text_field,
            url=self.url_field,
            topic=self.topic_field,
            id=self.id_field,
            updated=self.updated_field or None,
            tags=self.tags_field,
        )
        return IndexLocation(server.borrowing_access(store) if store else server, index, fields)

    def _access(self, prefix: Literal["store", "index"]) -> Access:
        key, password = getattr(self, f"{prefix}_api_key"), getattr(self, f"{prefix}_password")
        return Access(
            api_key=key and key.get_secret_value(),
            username=getattr(self, f"{prefix}_username"),
            password=password and password.get_secret_value(),
            ca_file=getattr(self, f"{prefix}_ca_file"),
            settings_prefix=prefix,
        )
