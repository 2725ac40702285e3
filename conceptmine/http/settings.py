"""The settings of `conceptmine serve`."""

from pydantic import BaseModel, Field, SecretStr


class ServeSettings(BaseModel):
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    read_token: SecretStr | None = None
    """Here and in the next two, commas part several tokens, so that one can be replaced without a gap."""
    ingest_token: SecretStr | None = None
    curator_token: SecretStr | None = None
    allowed_hosts: str = ""
    """The names under which the service is reached, with commas between. `*.example.com` is allowed."""
    refresh_seconds: float = Field(2, gt=0, le=86_400)
    """How often the service looks for changes to the library."""
