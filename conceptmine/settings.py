"""Settings: from options, then `CONCEPTMINE_*` variables, then a TOML file, then the defaults."""

import os
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from conceptmine.http.settings import ServeSettings
from conceptmine.search.settings import SearchSettings
from conceptmine.stream_settings import StreamSettings
from miner.errors import ConceptMineError

DEFAULT_FILE = Path("conceptmine.toml")
PREFIX = "CONCEPTMINE_"
# A slip of the hand changes one letter in a short name, or two in a long one.
SHORT_NAME = 8
# Kubernetes gives a pod such variables for each Service whose name starts with ours.
SERVICE_LINK = re.compile(r".*_(SERVICE_HOST|SERVICE_PORT\w*|PORT_\d+_\w+)=.*|.*_PORT=(tcp|udp)://.*")


class BadSettings(ConceptMineError):
    def __init__(self, faults: list[str]) -> None:
        super().__init__("\n".join(faults))
        self.faults = faults


class Settings(BaseSettings, ServeSettings, StreamSettings, SearchSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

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
    if "store" in given:
        given["store"] = os.fspath(given["store"])
    # One that is passed over could leave the service without its token, or a worker on another store.
    misspelt = [
        f"{name} is no setting. Did you mean {meant}?" for name, meant in unknown_variables().items() if meant
    ]
    try:
        overriding = Settings(**given).model_dump(exclude_unset=True)
        settings = Settings(**(_read_file(config) | overriding))
    except ValidationError as error:
        raise BadSettings([*misspelt, *map(_explain, error.errors())]) from None
    except SettingsError:
        raise BadSettings([*misspelt, f"{PREFIX}KAFKA_OPTIONS must hold a JSON object."]) from None
    if misspelt:
        raise BadSettings(misspelt)
    # Validation would make a plain string of a URL that already carries its credentials.
    store = given.get("store", settings.store)
    return settings.model_copy(update={"store": settings.locate(store)})


def settings_file(config: Path | None = None) -> Path | None:
    if named := config or os.environ.get(f"{PREFIX}CONFIG"):
        return Path(named)
    return DEFAULT_FILE if DEFAULT_FILE.exists() else None


def unknown_variables() -> dict[str, str | None]:
    """Those with our prefix that set nothing, each with the one that it seems to misspell."""
    known, unknown = [*Settings.model_fields, "config"], {}
    for name, value in sorted(os.environ.items()):
        setting = name.lower().removeprefix(PREFIX.lower())
        is_ours = name.upper().startswith(PREFIX) and not SERVICE_LINK.fullmatch(f"{name}={value}")
        if is_ours and value and setting not in known:
            unknown[name] = _meant_by(setting, known)
    return unknown


def _meant_by(setting: str, known: list[str]) -> str | None:
    from rapidfuzz.distance import OSA

    distance, nearest = min((OSA.distance(setting, name), name) for name in known)
    return PREFIX + nearest.upper() if distance <= (1 if len(nearest) <= SHORT_NAME else 2) else None


def _explain(fault: Mapping[str, Any]) -> str:
    """The value is left out, as it may be a secret."""
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        if meant := get_close_matches(name, Settings.model_fields, 1):
            return f"{name} is no setting. Did you mean {meant[0]}?"
        return f"{name} is no setting. The settings are: {', '.join(Settings.model_fields)}."
    if str(fault["input"]).startswith("tcp://") and name.endswith("port"):
        return f"Kubernetes has set {PREFIX}{name.upper()} for a Service. Set enableServiceLinks: false."
    return f"Bad setting {name}: {fault['msg']}."


def _read_file(config: Path | None) -> dict[str, Any]:
    path = settings_file(config)
    if path is None:
        return {}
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
