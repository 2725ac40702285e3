"""Settings: from options, then `CONCEPTMINE_*` variables, then a TOML file, then the defaults."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from conceptmine.http.settings import ServeSettings
from conceptmine.search.settings import SearchSettings
from conceptmine.stream_settings import StreamSettings
from miner.errors import ConceptMineError

DEFAULT_FILE = Path("conceptmine.toml")


class Settings(BaseSettings, ServeSettings, StreamSettings, SearchSettings):
    model_config = SettingsConfigDict(env_prefix="CONCEPTMINE_", env_ignore_empty=True, frozen=True)

    min_score: float | None = Field(None, ge=0, le=1)
    """The least score at which `mine --out` shows a concept. None stands for the miner's threshold."""

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings


def load_settings(config: Path | None = None, **options: Any) -> Settings:
    """The settings in force. An option of None was not given."""
    given = {name: value for name, value in options.items() if value is not None}
    try:
        overriding = Settings(**given).model_dump(exclude_unset=True)
        settings = Settings(**(_read_file(config) | overriding))
    except ValidationError as error:
        # The values are left out, as one may be a secret.
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
        known = ", ".join(Settings.model_fields)
        raise ConceptMineError(f"Bad setting {'; '.join(faults)}. The settings are: {known}.") from None
    # Validation would make a plain string of a URL that already carries its credentials.
    store = given.get("store", settings.store)
    return settings.model_copy(update={"store": settings.locate(store)})


def _read_file(config: Path | None) -> dict[str, Any]:
    named = config or os.environ.get("CONCEPTMINE_CONFIG")
    if not named and not DEFAULT_FILE.exists():
        return {}
    path = Path(named or DEFAULT_FILE)
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise ConceptMineError(f"Cannot read the settings in {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ConceptMineError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    store = values.get("store")
    if isinstance(store, str) and store and "://" not in store:
        # The same file must name the same store from any working folder.
        values["store"] = str(path.parent / Path(store).expanduser())
    for name in [name for name, value in values.items() if name.endswith("_file") and isinstance(value, str)]:
        values[name] = path.parent / Path(values[name]).expanduser()
    return values
