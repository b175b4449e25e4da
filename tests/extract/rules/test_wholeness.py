import pytest

CHAT = (
    " Anyway, could you suggest a few ways to get through a rainy week without going stir-crazy?"
    " Something for the evenings would be best, and nothing too expensive."
)


def stated(memory, text):
    return [str(fact) for fact in memory.add(text, user_id="ana", at="2025-03-01").opened]


@pytest.mark.parametrize(
    ("sentence", "fragment"),
    [
        ("I'm trying to help my uncle repair the roof.", "help my uncle"),
        ("I'm thinking of getting an electric or manual scooter.", "an electric"),
        ("I want to practise folding them at home.", "folding"),
        ("I'm having trouble finding a decent plumber.", "finding"),
        ("We cancelled at the last minute.", "minute"),
        ("I love its smoky aroma.", "aroma"),
        ("I'm still polishing the draft.", "draft"),
        ("Now that we've talked about Catan, I have another question.", "Catan"),
        ("The original price was $90.", "$90"),
    ],
)
def test_a_fragment_of_a_long_message_is_no_fact(memory, sentence, fragment):
    assert [fact for fact in stated(memory, sentence + CHAT) if fact.endswith(fragment)] == []


@pytest.mark.parametrize(
    ("sentence", "fact"),
    [
        ("I bought a canoe two weeks ago.", "user bought canoe"),
        ("I'm thinking of getting a hammock as well.", "user considers getting a hammock"),
        ("I paid off the mortgage last month.", "user paid_off mortgage"),
        ("I play the oboe.", "user plays oboe"),
    ],
)
def test_a_whole_statement_of_a_long_message_stays(memory, sentence, fact):
    assert fact in stated(memory, sentence + CHAT)


def test_a_deed_in_a_general_question_is_not_the_speakers(memory):
    assert stated(memory, "How has the farming sector changed since joining the WTO?") == []
