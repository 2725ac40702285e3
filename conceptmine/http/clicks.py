"""The route that takes in clicks."""

from typing import Annotated

from fastapi import APIRouter, Header
from fastapi.concurrency import run_in_threadpool

from conceptmine.http.access import MAY_INGEST
from conceptmine.http.bodies import ClicksBody
from conceptmine.http.errors import wrong_field
from conceptmine.http.replies import Reply, answers
from conceptmine.http.service import CurrentService
from conceptmine.intake import NoUsableClick, Receipt, receive
from streaming.intake import KeyReused

router = APIRouter(prefix="/v1", tags=["Clicks"], dependencies=[MAY_INGEST])

KEY = "Idempotency-Key"
Key = Annotated[
    str, Header(alias=KEY, min_length=1, max_length=255, description="New for each batch, such as a UUID.")
]


@router.post("/clicks", responses=answers(Receipt))
async def add_clicks(body: ClicksBody, key: Key, service: CurrentService) -> Reply:
    """Count and mine a batch of clicks, once however often it is sent under its key."""
    try:
        # Batches wait their turn without a thread each, so that they cannot starve other requests.
        async with service.taking_clicks:
            store = service.editor.store
            return Reply(await run_in_threadpool(receive, store, body.clicks, key, body.user_ids))
    except NoUsableClick as error:
        raise wrong_field("clicks", error) from None
    except KeyReused as error:
        raise wrong_field(KEY, error) from None
