import json

import pytest

SMALL_TALK = ["How do I descale a kettle?", "Explain how tides work.", "Write a limerick about rain."]


def question(id, kind, text, answer, *evidence):
    sessions = [
        [{"role": "user", "content": t}, {"role": "assistant", "content": "Gladly."}] for t in SMALL_TALK
    ]
    sessions += [
        [{"role": "user", "content": " "}, {"role": "user", "content": t, "has_answer": True}]
        for t in evidence
    ]
    names = [f"answer_{n}" for n in range(len(evidence))]
    return {
        "question_id": id,
        "question_type": kind,
        "question": text,
        "question_date": "2024/06/20 (Thu) 09:00",
        "answer": answer,
        "answer_session_ids": names,
        "haystack_session_ids": ["chat", "chat", "other", *names, "empty"],
        "haystack_dates": [f"2024/05/{n + 10} (Fri) 18:30" for n in range(len(sessions) + 1)],
        "haystack_sessions": [*sessions, []],
    }


@pytest.fixture
def longmemeval_file(tmp_path):
    rows = [
        question(
            "a1",
            "single-session-user",
            "What is my ferret called?",
            "Biscuit",
            "My ferret is called Biscuit.",
        ),
        question(
            "b2",
            "multi-session",
            "How many kites did I buy?",
            2,
            "I bought a red kite.",
            "I bought a box kite.",
        ),
        question("c3_abs", "single-session-user", "What is my canary called?", "It never came up."),
    ]
    (tmp_path / "questions.json").write_text(json.dumps(rows))
    return tmp_path / "questions.json"


@pytest.fixture
def locomo_file(tmp_path):
    chat = {
        "sample_id": "chat-1",
        "conversation": {
            "speaker_a": "Ines",
            "session_1_date_time": "1:05 pm on 9 March, 2024",
            "session_1": [
                {"speaker": "Ines", "dia_id": "D1:1", "text": "I took up fencing."},
                {
                    "speaker": "Tomas",
                    "dia_id": "D1:2",
                    "text": "Look at this!",
                    "blip_caption": "a green canoe",
                },
            ],
            "session_2_date_time": "10:00 am on 2 April, 2024",
            "session_2": [{"speaker": "Ines", "dia_id": "D2:1", "text": "Archery is my new hobby."}],
            "session_3_date_time": "10:00 am on 2 May, 2024",
        },
        "qa": [
            {
                "question": "What sports does Ines do?",
                "answer": "Two",
                "evidence": ["D1:1; D2:1"],
                "category": 1,
            },
            {"question": "Which boat has Tomas?", "answer": 1, "evidence": ["D1:2", "D9:9"], "category": 4},
            {"question": "Is Tomas tall?", "answer": "Perhaps", "evidence": [], "category": 3},
            {
                "question": "Does Tomas fence?",
                "adversarial_answer": "Yes",
                "evidence": ["D1:1"],
                "category": 5,
            },
        ],
    }
    (tmp_path / "chats.json").write_text(json.dumps([chat]))
    return tmp_path / "chats.json"
