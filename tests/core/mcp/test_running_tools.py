"""An author's tools, run from their compiled definitions with no library."""

import sys
from pathlib import Path

import pytest
from support.core_server import text_of, wait_for

from tellwire.core.mcp.definitions import ToolDefinition, object_schema

WAITING = """
import asyncio, sys, threading
from tellwire import notices

started, go, seen = [], threading.Event(), []

@plugin.tool
def slow():
    started.append(1)
    go.wait(60)

@plugin.tool
async def sleeper():
    started.append(1)
    try:
        await asyncio.sleep(60)
    finally:
        seen.append("stopped")

@plugin.tool
async def quits():
    sys.exit(3)

@plugin.tool
async def loop():
    notices.post("from the loop", sensitivity="public")
    return str(id(asyncio.get_running_loop()))

@plugin.tool
def quick():
    return "quick"
"""


def loaded(host):
    assert text_of(host.call("quick")) == "quick"
    return sys.modules["tellwire_extension"]


def test_annotations_that_this_python_cannot_evaluate_do_no_harm(start):
    source = """
@plugin.tool
def look(at: Missing[Path] | None, who: plugin.Caller, scale: float | None = None):
    return [at.name, repr(scale), who.host]
"""
    properties = {"at": {"type": "string", "format": "path"}, "scale": {"type": "number"}}
    look = ToolDefinition(
        name="look",
        input_schema=object_schema(properties, ["at"]),
        annotations={},
        also_accepts={"scale": {"type": "null"}},
        caller_parameters=["who"],
    )
    host = start(source, [look])
    assert text_of(host.call("look", at=str(Path("a/b")), scale=2)) == '["b","2.0","portable"]'
    assert text_of(host.call("look", at="c", scale=None)) == '["c","None","portable"]'
    assert text_of(host.call("look", scale=True, who="me")) == (
        "scale: Input should be a valid number or null; who: Extra inputs are not permitted; "
        "at: Field required. look takes at, scale."
    )


def test_cancelled_calls_get_no_reply_claim_nothing_and_keep_nobody_out(start):
    host = start(WAITING)
    module = loaded(host)
    for number in range(64):
        host.begin(f"slow {number}", "slow")
    wait_for(lambda: len(module.started) == 64)
    assert text_of(host.call("drain")) == "null"
    for number in range(64):
        host.cancel(f"slow {number}")
    assert text_of(host.call("quick")) == "quick"
    host.post("not lost")
    module.go.set()
    host.begin("last", "drain")
    reply = host._client.receive()
    assert reply["id"] == "last" and "not lost" in text_of(reply["result"])


def test_async_tools_share_a_loop_that_outlives_a_cancelled_or_exiting_one(start):
    host = start(WAITING)
    module = loaded(host)
    first, block = host.call("loop")["content"]
    assert "from the loop" in block["text"]
    host.begin("asleep", "sleeper")
    wait_for(lambda: module.started)
    host.cancel("asleep")
    wait_for(lambda: module.seen)
    assert host.call("quits")["isError"]
    assert host.call("loop")["content"][0] == first
    assert [fault.split(":")[0] for fault in host.faults] == ["tool quits"]


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("Box(date(2026, 1, 2), {Colour.RED})", '{"day":"2026-01-02","colours":["red"]}'),
        ("[Path('a/b'), Decimal('1.50'), b'raw', 1e999]", '["a/b","1.50","raw","Infinity"]'),
        ("{1: timedelta(minutes=90)}", '{"1":"PT1H30M"}'),
    ],
)
def test_the_standard_librarys_values_are_sent_as_json(start, expression, text):
    source = f"""
import dataclasses, enum
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

Colour = enum.Enum("Colour", {{"RED": "red"}})
Box = dataclasses.make_dataclass("Box", ["day", "colours"])

@plugin.tool
def value():
    return {expression}
"""
    assert text_of(start(source).call("value")) == text
