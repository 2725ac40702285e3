"""The settings that no server is needed to judge."""

from difflib import get_close_matches
from pathlib import Path

from conceptmine.checks.check import Check, Checks
from conceptmine.http.access import Tokens
from conceptmine.settings import PREFIX, Settings, settings_file, unknown_variables


def check_settings(config: Path | None) -> Checks:
    path = settings_file(config)
    yield Check("settings", "ok", f"Those in {f'{path} and ' if path else ''}the environment are valid.")


def check_variables() -> Checks:
    """One that is plainly misspelt has been reported with the bad settings."""
    for name, meant in unknown_variables().items():
        if meant is None:
            alike = get_close_matches(name.lower().removeprefix(PREFIX.lower()), Settings.model_fields, 1)
            hint = f" The nearest is {PREFIX}{alike[0].upper()}." if alike else ""
            yield Check("settings", "note", f"{name} is no setting, and has no effect.{hint}")


def check_tokens(settings: Settings) -> Checks:
    if not Tokens(settings).required:
        yield Check(
            "tokens", "ok", f"None is set, so serve lets in all who reach {settings.host}, as curators."
        )
        return
    roles = [role for role in ("read", "ingest", "curator") if getattr(settings, f"{role}_token")]
    yield Check("tokens", "ok", f"serve has tokens for these roles: {', '.join(roles)}.")
    if not settings.curator_token:
        yield Check("tokens", "note", "Nobody can curate in the console. Set CONCEPTMINE_CURATOR_TOKEN.")
