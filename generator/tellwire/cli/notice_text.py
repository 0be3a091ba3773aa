"""Notices and the roster as a person reads them. Posted text never reaches a terminal raw."""

from typing import Any

from tellwire.core.rules.block import age, clip, printable, quote, word

View = dict[str, Any]


def posted(result: View) -> str:
    kind = "actionable" if result["actionable"] else "background"
    collapsed = f", x{result['count']}" if result["count"] > 1 else ""
    audience = printable("; ".join(result["audience"]))
    line = f"Posted {result['id']} ({kind}{collapsed}) to {audience}"
    if result.get("duplicate"):
        return f"Already posted as {result['id']}, with this idempotency key."
    if result["state"] == "unavailable":
        return f"{line}, but it is unavailable: that host declares no channel"
    if result["absent"]:
        return f"{line}\nNo live agent matches {printable('; '.join(result['absent']))} yet."
    return line


def relayed(result: View) -> str:
    whom = f" to {'; '.join(result['audience'])}" if "audience" in result else ""
    return printable(
        f"Sent{whom} in {result['project']}, as {result['actor']}, through {result['relay']}."
    )


def reply(row: View) -> str:
    """Its text, then a line for each param. Line ends are kept, and other controls spelt out."""
    lines = [row["template"]]
    for name, values in row["params"].items():
        lines += [f"{name}: {each if isinstance(each, str) else quote(each)}" for each in values]
    return "\n".join(map(printable, "\n".join(lines).split("\n")))


def withdrawn(result: View) -> str:
    count = result["withdrawn"]
    lines = [f"Withdrew {count} emission{'s' * (count != 1)}."]
    if "told" in result:
        lines[0] += f" Told {result['told']} who had it that it no longer holds."
    if elsewhere := result.get("stillOpenIn"):
        lines += [f"It is still open where it was posted: {printable(each)}" for each in elsewhere]
        lines.append("Withdraw it there, or add --all-work-trees.")
    return "\n".join(lines)


def renamed(result: dict[str, str]) -> str:
    return printable(f"{result['formerName']} is now {result['name']}.")


def done(result: dict[str, str]) -> str:
    ((verb, subject),) = result.items()
    return f"{verb.capitalize()} {printable(subject)}"


def listing(found: View, now: int) -> str:
    whose = "." if "settled" in found else " for this caller. --all shows everyone's."
    parts = [rows(found["pending"], now) or f"No open notices{whose}"]
    if found.get("settled"):
        parts.append(f"Settled:\n{rows(found['settled'], now)}")
    if found["suppressed"]:
        parts.append("\n".join(["Muted:", *map(_mute, found["suppressed"])]))
    return "\n\n".join(parts)


def rows(found: list[View], now: int) -> str:
    return "\n".join(line for row in found for line in _row(row, now))


def roster(agents: list[View], now: int) -> str:
    if not agents:
        return "No agents yet. Each appears when its host first runs a hook."
    table = [["NAME", "HOST", "STATUS", "BRANCH", "PARENT", "KEY", "WORKSPACE"]]
    for agent in agents:
        ended = agent["endedAtMs"]
        activity = "working" if agent["working"] else "idle" if agent["live"] else "gone"
        doing = "ended" if ended else f"{activity}, seen"
        status = f"{doing} {age(now - (ended or agent['lastSeenAtMs']))} ago"
        cells = [agent["name"], agent["host"], status, agent["branch"], agent["parent"]]
        table.append(
            [printable(cell or "-") for cell in (*cells, agent["key"], agent["workspace"])]
        )
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def _row(row: View, now: int) -> list[str]:
    facts = [row["state"], f"x{row['count']}", f"{age(now - row['lastAtMs'])} ago"]
    facts += [flag for flag in ("actionable", "read") if row.get(flag)]
    if row["dueAtMs"] and row["dueAtMs"] > now:
        facts.append(f"due in {age(row['dueAtMs'] - now)}")
    if row["replyTo"]:
        facts.append(f"in reply to {row['replyTo']}")
    if row["heldUntilMs"] and row["heldUntilMs"] > now:
        facts.append(f"held for {age(row['heldUntilMs'] - now)}")
    details = [f"key {printable(row['key'])}"]
    if sum(len(values) > 1 for values in row["params"].values()) > 1 and row["emissions"]:
        for emission in row["emissions"]:
            details.append(", ".join(f"{word(k)} = {quote(v)}" for k, v in emission.items()))
    else:
        details += [f"{word(k)} = {', '.join(map(quote, v))}" for k, v in row["params"].items()]
    if row["sender"]:
        details.append(f"sent by {printable(row['sender'])}")
    if "audience" in row:
        details.append(f"to {printable('; '.join(row['audience']))}")
    details += [_receipt(receipt, now) for receipt in row.get("receipts", ())]
    head = f"{row['id']} {row['severity']} {clip(quote(row['template']), 200)} ({', '.join(facts)})"
    return [head, *(f"    {clip(detail, 400)}" for detail in details)]


def _receipt(receipt: View, now: int) -> str:
    channel = f" on {receipt['channel']}" if receipt["channel"] else ""
    reason = f" ({receipt['reason']})" if "reason" in receipt else ""
    when = age(now - receipt["atMs"])
    reader = printable(receipt.get("name") or receipt["caller"])
    return f"{receipt['kind']}{channel}{reason}: {reader}, {when} ago"


def _mute(mute: View) -> str:
    whose = f" for {mute['caller']}" if "caller" in mute else ""
    return printable(f"    {mute['key']}{whose} (fired {mute['count']} times while muted)")
