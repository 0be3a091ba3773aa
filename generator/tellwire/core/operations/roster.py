"""The agents that the hooks have seen: their names, lineage, and what each is doing."""

from __future__ import annotations

from tellwire.core.model.agents import RosterEntry
from tellwire.core.model.callers import Caller
from tellwire.core.model.units import HOUR, MINUTE
from tellwire.core.operations import calls, retention, waiting
from tellwire.core.store.ledger import Ledger

# An agent that crashed never says so. One not heard from for this long is no longer waited for.
LIVE_FOR = 2 * HOUR
_SEEN_ROUGHLY = MINUTE


class Sighting:
    """What one hook event says about its agent.

    `is_root` is the host's word that an agent without a parent is a root. `subagents` is +1 or -1
    when a subagent that looks like this agent starts or ends. `by_person` marks a typed prompt.
    `call` is a call to our own MCP server that the event begins or ends.
    """

    def __init__(
        self,
        caller: Caller,
        kind: str,
        *,
        parent: str | None = None,
        is_root: bool = False,
        name: str | None = None,
        subagents: int = 0,
        by_person: bool = False,
        call: calls.ToolCall | None = None,
    ) -> None:
        self.caller = caller
        self.kind = kind
        self.parent = parent
        self.is_root = is_root
        self.name = name
        self.subagents = subagents
        self.by_person = by_person
        self.call = call


def see(ledger: Ledger, sighting: Sighting) -> RosterEntry:
    """Bring an agent's entry, and the calls that it is making, up to date."""
    is_between_turns = sighting.kind in ("prompt", "stop")
    with ledger.writing():
        agent, has_changed = _updated(ledger, sighting)
        if has_changed or is_between_turns:
            ledger.agents.save(agent)
            ledger.journal.add(agent.seen_ms, "seen", caller=agent.caller.key, event=sighting.kind)
        if is_between_turns:
            ledger.agents.end_calls(agent.caller.conversation)
        if sighting.call:
            note = calls.begin if sighting.kind == "before-tool" else calls.end
            note(ledger, agent.caller, sighting.call)
    return agent


def rest(ledger: Ledger, caller: Caller) -> None:
    """Inside a write: the agent's turn is over, so its waiter may start another."""
    if agent := ledger.agents.get(caller.conversation):
        agent.busy = False
        ledger.agents.save(agent)


def entry(ledger: Ledger, conversation: str | None) -> RosterEntry | None:
    with ledger.reading():
        return ledger.agents.get(conversation)


def end(ledger: Ledger, caller: Caller, *, whole_session: bool) -> None:
    """Stop waiting for an agent, or for all of its session, whose mutes then end too."""
    with ledger.writing():
        now = ledger.now()
        session = caller.session if whole_session and caller.is_root else None
        alone = ledger.agents.get(caller.conversation)
        for agent in ledger.agents.in_session(session) if session else filter(None, [alone]):
            agent.ended_ms = agent.ended_ms or now
            agent.busy = False
            ledger.agents.save(agent)
            ledger.agents.end_calls(agent.caller.conversation)
            waiting.departed(ledger, agent.caller)
        if whole_session:
            ledger.readers.unmute_all(caller.label, session)
        ledger.journal.add(now, "ended", caller=caller.label)
        retention.upkeep(ledger)


def live_callers(ledger: Ledger) -> list[Caller]:
    """Inside a transaction."""
    return [agent.caller for agent in ledger.agents.live(ledger.now() - LIVE_FOR)]


def name_of(ledger: Ledger, caller: Caller) -> str:
    """The source of what a caller posts through the MCP tool."""
    with ledger.reading():
        agent = ledger.agents.get(caller.conversation)
    return agent.name if agent else caller.label or "unknown"


def listing(ledger: Ledger, project: str | None) -> list[dict[str, object]]:
    """One project's agents, or everyone, most recently seen first."""
    with ledger.reading():
        agents = ledger.agents.everyone()
    names = {agent.caller.conversation: agent.name for agent in agents}
    return [
        {
            "name": agent.name,
            "key": agent.caller.key,
            "host": agent.caller.host,
            "workspace": agent.caller.workspace,
            "parent": names.get(agent.parent, agent.parent),
            "live": agent.ended_ms is None and ledger.now() - agent.seen_ms <= LIVE_FOR,
            "lastSeenAtMs": agent.seen_ms,
            "endedAtMs": agent.ended_ms,
        }
        for agent in agents
        if project in (None, agent.caller.project)
    ]


def _updated(ledger: Ledger, sighting: Sighting) -> tuple[RosterEntry, bool]:
    now, kind = ledger.now(), sighting.kind
    known = ledger.agents.get(sighting.caller.conversation)
    agent = known or RosterEntry.new(_made_up_name(ledger, sighting.caller), now)
    before = agent.snapshot()
    agent.parent = sighting.parent or agent.parent
    agent.caller = caller = Caller.restore({**agent.caller.facts(), **sighting.caller.facts()})
    _fill_lineage(ledger, agent, sighting.is_root or kind == "session-start")
    if sighting.name and caller.root == caller.conversation:
        agent.name = sighting.name
    if agent.ended_ms:
        agent.started_ms = now
    agent.ended_ms = None
    if kind != "stop":  # A stop may yet continue the turn: see `rest`.
        agent.busy = kind not in ("session-start", "session-end", "subagent-stop")
    is_between_turns = kind in ("session-start", "prompt", "stop")
    agent.lookalikes = 0 if is_between_turns else max(agent.lookalikes + sighting.subagents, 0)
    if sighting.by_person:
        agent.nudges = []
    has_changed = agent.snapshot() != before or abs(now - agent.seen_ms) >= _SEEN_ROUGHLY
    agent.seen_ms = now
    return agent, has_changed


def _fill_lineage(ledger: Ledger, agent: RosterEntry, parentless_is_root: bool) -> None:
    caller = agent.caller
    if agent.parent and caller.root in (None, caller.conversation):
        elder = ledger.agents.get(agent.parent)
        caller.root = (elder and elder.caller.root) or agent.parent
    elif caller.root is None and parentless_is_root:
        caller.root = caller.conversation
    if agent.parent is None and not caller.is_root:
        agent.parent = caller.root
    caller.session = caller.session or caller.root


def _made_up_name(ledger: Ledger, caller: Caller) -> str:
    from binascii import crc32

    attempt = 0
    while True:
        digits = format(crc32(f"{caller.conversation}{attempt}".encode()), "08x")
        name = f"{caller.host}-{digits[: 4 + attempt // 4]}"
        if not ledger.agents.named(name):
            return name
        attempt += 1
