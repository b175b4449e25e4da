import pytest

CHAT = (
    " Anyway, could you suggest a few ways to get through a rainy week without going stir-crazy?"
    " Something for the evenings would be best, and nothing too expensive."
)


def closed_by(memory, earlier, later):
    memory.add(earlier + CHAT, user_id="ana", session_id="one", at="2025-01-10")
    result = memory.add(later + CHAT, user_id="ana", session_id="two", at="2025-03-10")
    assert memory.history(user_id="ana")
    return [fact.object for fact in result.closed]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I use a coffee grinder.", "I've switched to tea from coffee."),
        ("I have a guitar.", "I sold my bass guitar."),
        ("I want to start with Sonic Pi first.", "I actually switched to Spanish, though."),
        ("I live in Ghent.", "I live in a city."),
    ],
)
def test_a_word_shared_in_passing_closes_nothing(memory, earlier, later):
    assert closed_by(memory, earlier, later) == []


@pytest.mark.parametrize(
    ("earlier", "later", "closed"),
    [
        ("I have a red canoe.", "I sold my canoe.", "red canoe"),
        ("I take fencing lessons.", "I quit fencing.", "fencing lessons"),
        (
            "My budget for the kitchen is $8,000.",
            "My budget for the kitchen is now $9,500.",
            "$8,000 for the kitchen",
        ),
        ("I live in Ghent.", "I live in Porto.", "Ghent"),
    ],
)
def test_a_plain_change_in_a_long_message_still_closes(memory, earlier, later, closed):
    assert closed_by(memory, earlier, later) == [closed]
