import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import types

from tests.support.server import tool_call
from vibe_check.server.messages import MalformedMessageError, read_message


@pytest.mark.parametrize("written_id", ["", '"id": null, '])
def test_a_call_with_no_id_is_given_a_new_one_each_time(written_id):
    raw = f'{{"jsonrpc": "2.0", {written_id}"method": "tools/call"}}'.encode()
    ids = {read_message(raw).id for _ in range(3)}
    assert len(ids) > 1
    assert all(re.fullmatch(r"compat-[0-9a-f]{12}-[0-9a-z]{5}", invented) for invented in ids)


def test_a_notification_stays_one_even_with_a_null_id():
    raw = b'{"jsonrpc": "2.0", "id": null, "method": "notifications/initialized"}'
    assert isinstance(read_message(raw), types.JSONRPCNotification)


def test_half_an_emoji_is_replaced_and_a_whole_one_kept():
    message = read_message(json.dumps(tool_call("t", {"text": "😀 \ud83d"}, request_id=0)).encode())
    assert (message.id, message.params["arguments"]["text"]) == (0, "😀 ?")


@pytest.mark.parametrize(
    ("raw", "code", "request_id"),
    [
        (b"{", -32700, None),
        (b'"\xff"', -32700, None),
        pytest.param(b"[" * 100_000, -32700, None, id="deep"),
        pytest.param(
            b'{"jsonrpc": "2.0", "id": 3, "method": "ping", "params": {"a": %s}}' % (b"[" * 400 + b"]" * 400),
            -32600,
            3,
            id="too deep for the SDK",
        ),
        (b"[]", -32600, None),
        (b"{}", -32600, None),
        (b'{"id": 4, "method": "ping"}', -32600, 4),
        (b'{"jsonrpc": "2.0", "id": true, "method": "ping"}', -32600, None),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "ping", "params": []}', -32600, "a"),
    ],
)
def test_what_is_malformed_has_a_reply(raw, code, request_id):
    with pytest.raises(MalformedMessageError) as refused:
        read_message(raw)
    assert (refused.value.reply.error.code, refused.value.reply.id) == (code, request_id)


members = st.sampled_from(["jsonrpc", "id", "method", "params", "result", "error"])
values = st.sampled_from(["2.0", "tools/call", "notifications/x", "\ud83d", None, 1, 1.5, True, [], {}])


@given(st.dictionaries(members, values).map(lambda message: json.dumps(message).encode()) | st.binary())
def test_any_line_gives_a_message_or_a_reply_that_can_be_sent(raw):
    try:
        message = read_message(raw)
    except MalformedMessageError as error:
        message = error.reply
    assert json.loads(message.model_dump_json())["jsonrpc"] == "2.0"
