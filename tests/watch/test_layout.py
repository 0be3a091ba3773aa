import re

from tellwire.core.operations import roster
from tellwire.watch.cells import inert

CEILINGS = {"next-event": "internal", "host-toast": "internal"}


def test_a_question_stays_above_a_flood_and_a_toast_until_it_is_answered(desk, watch):
    ann = desk.agent("a", name="ann")
    desk.post("May I?", to=["person"], by=ann, source="ann", is_question=True)
    desk.post("All done", to=["person"], by=ann, source="ann")
    assert "May I?" in desk.event(ann, ceilings=CEILINGS)["toast"]
    for index in range(40):
        desk.post(f"row {index}")
    seen = watch(desk)
    screen = seen.screen()
    assert "ann asks: May I?" in screen and "ann says: All done" in screen
    assert 'tellwire post --reply-to n1 "ANSWER"' in screen
    assert screen.count("row ") + int(re.search(r"\+(\d+) older", screen)[1]) == 40
    seen.board.clear()
    assert "May I?" in seen.screen() and "All done" not in seen.screen()
    desk.post("Yes", reply_to="n1")
    assert "For you" not in seen.screen()


def test_agents_stand_live_first_with_subagents_under_their_root(desk, watch):
    roster.end(desk.ledger, desk.agent("a", name="ann"), whole_session=True)
    desk.agent("b", name="bob")
    desk.agent("c", name="cat")
    desk.agent("s", root="b")
    seen = watch(desk)
    rows = re.findall(r"^. (idle|working|ended) +(\S+)", seen.screen(), re.MULTILINE)
    assert rows == [("idle", "bob"), ("working", "└"), ("idle", "cat"), ("ended", "ann")]
    assert "+2 more: 1 working, 1 ended" in seen.screen(80, 7)


def test_any_text_fits_any_size_and_stays_text(desk, watch, workspace):
    odd = "[red]:smile:\x9b2J\x07\u202eשלם 漢字漢字"
    (workspace / ".git/HEAD").write_text(f"ref: refs/heads/\x1b[2J{odd}\n", encoding="utf-8")
    for index in range(12):
        desk.agent(f"c{index}", host=odd)
    for to in ("person", "*"):
        desk.post(odd, {"log": odd * 30}, [to], is_question=True)
    seen = watch(desk)
    assert "[red]:smile:\\u009b2J\\u0007\\u202eשלם 漢字" in seen.screen()
    for width in (1, 2, 7, 20, 41, 80, 141, 300):
        for height in (1, 2, 5, 10, 24, 60):
            lines = seen.lines(width, height)
            assert len(lines) == height
            assert all(line.cell_len <= width and line.plain.isprintable() for line in lines)


def test_accents_cannot_pile_up_or_land_on_other_text():
    assert inert("\u0301e" + "\u0301" * 50).plain == "e" + "\u0301" * 3
