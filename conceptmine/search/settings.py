"""The settings for a store on a search server, and for the index of articles."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, SecretStr

from conceptmine.search.address import Access, Address, StoreUrl
from miner.errors import ConceptMineError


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

    title_field: str = Field("title", min_length=1)
    text_field: str | None = None
    """One or more, with commas between. None stands for the first of the usual names that the index has."""
    url_field: str | None = None
    """None stands for `url`, if the index has it."""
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

    def locate_index(self, index: str) -> tuple[Address, str]:
        """The server and the name of an index that is given by its name or by its URL."""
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
                f"Which server holds the index {index}? Write --index https://HOST:9200/{index}, "
                "or set CONCEPTMINE_INDEX_URL."
            )
        return server.borrowing_access(store) if store else server, index

    def _access(self, prefix: Literal["store", "index"]) -> Access:
        key, password = getattr(self, f"{prefix}_api_key"), getattr(self, f"{prefix}_password")
        return Access(
            api_key=key and key.get_secret_value(),
            username=getattr(self, f"{prefix}_username"),
            password=password and password.get_secret_value(),
            ca_file=getattr(self, f"{prefix}_ca_file"),
            settings_prefix=prefix,
        )
