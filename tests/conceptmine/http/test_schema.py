"""Generated requests, valid and not, get no 500 and only the replies that the OpenAPI document states."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from conceptmine import tag

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
EXAMPLES = 8


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_no_request_crashes_the_service(start, searched, location, mode):
    searched({"hybrid cars": 3, "small hybrid cars": 3})
    tag([{"id": "0", "title": "Small Hybrid Cars", "topic": "cars"}], store=location)
    client = start()
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data())
    def check(operation, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        request = case.as_transport_kwargs(base_url=str(client.base_url))
        body = {"content": request["data"]} if "data" in request else {"json": request.get("json")}
        headers = {name: str(value).encode() for name, value in request["headers"].items()}
        response = client.request(
            request["method"], request["url"], params=request["params"], headers=headers, **body
        )
        case.validate_response(response, checks=CHECKS)
        assert response.status_code != 422 or response.json()["faults"][0]["field"] is not None

    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 20
    for operation in operations:
        if list(operation.iter_parameters()) or operation.body:
            check(operation)
