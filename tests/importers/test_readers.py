"""What is particular to each format."""

import json

import pytest

from whilom.kg.errors import InputError


def jsonl(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def test_openai_conversations_hand_their_id_and_time_to_their_messages(read):
    turns = [{"from": "human", "value": "Tea?"}, {"from": "gpt", "value": 42}]
    result = read({"data": [{"id": 7, "created_at": 1741123800, "conversations": turns}]})
    assert result.said == [("user", "Tea?"), ("assistant", "42")]
    assert (result.sessions, result.times) == (["7"] * 2, ["2025-03-04T21:30:00+00:00"] * 2)


def test_openai_tool_traffic_is_never_the_users(read):
    result = read(
        jsonl(
            {"Role": "USER", "Content": [{"type": "tool_result", "content": "I am a crab."}, "Go on."]},
            {"type": "function_call", "call_id": "c", "name": "tide", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "c", "output": "4 m"},
            {"role": "assistant", "content": None},
        )
    )
    assert result.said == [
        ("tool", "I am a crab."),
        ("user", "Go on."),
        ("assistant", "[call tide({})]"),
        ("tool", "4 m"),
    ]
    assert result.report.left_out == {"without text": 1}


def test_a_message_without_a_time_takes_its_neighbours(read):
    result = read(
        [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi", "at": "2020-05-01"}]
    )
    assert result.times == ["2020-05-01T00:00:00+00:00"] * 2


@pytest.mark.parametrize(
    "text",
    [
        "Time,User Message,Bot Response\n2020-05-01,Tea?,Yes\n",
        "date;user;message;reply\n2020-05-01;Tam;Tea?;Yes\n",
        '{"user": "Tea?", "assistant": "Yes", "ts": "2020-05-01"}',
    ],
)
def test_a_record_with_a_prompt_and_a_reply_is_two_messages(read, text):
    result = read(text, me="Tam")
    assert result.said == [("user", "Tea?"), ("assistant", "Yes")]
    assert result.times == ["2020-05-01T00:00:00+00:00"] * 2


def test_a_file_that_shrinks_between_the_two_readings_is_not_reported_as_imported(read, tmp_path):
    path = tmp_path / "chat.txt"
    path.write_text("User: Tea?\n")
    with pytest.raises(InputError, match="changed while it was read"):
        read(path, progress=lambda *_: path.unlink())


def test_a_log_of_several_users_is_not_poured_into_one(read):
    with pytest.raises(InputError, match=r"2 users \('a', 'b'\)"):
        read("user_id,role,content\na,user,I ski.\nb,user,I surf.\n")


def chatgpt(*messages, **chat):
    mapping = {
        str(index): {"parent": str(index - 1), "message": message} for index, message in enumerate(messages)
    }
    return {"id": "c", "create_time": 1741123800, "mapping": mapping, **chat}


def test_chatgpt_reasoning_tools_and_citations(read):
    user, assistant = {"role": "user"}, {"role": "assistant"}
    result = read(
        chatgpt(
            {"author": user, "content": {"content_type": "user_editable_context", "user_profile": "..."}},
            {"author": user, "content": {"parts": [{"content_type": "image_asset_pointer"}, "Which bird?"]}},
            {"author": assistant, "content": {"content_type": "thoughts", "thoughts": [{"content": "Hm."}]}},
            {"author": assistant, "recipient": "web", "content": {"content_type": "code", "text": "wren"}},
            {"author": {"role": "tool"}, "content": {"content_type": "tether_quote", "text": "I sing."}},
            {"author": assistant, "content": {"parts": ["A wren【3†source】."]}},
        )
    )
    assert result.said == [
        ("user", "Which bird?"),
        ("assistant", "[call web(wren)]"),
        ("tool", "I sing."),
        ("assistant", "A wren."),
    ]
    assert result.report.left_out == {"copies of the custom instructions": 1, "hidden reasoning": 1}


def test_chatgpt_hidden_text_in_the_users_role_is_not_the_users(read):
    hidden = {"is_visually_hidden_from_conversation": True}
    chat = chatgpt(
        {"author": {"role": "user"}, "content": {"parts": ["I want sources."]}, "metadata": hidden}
    )
    assert read(chat).said == [("system", "I want sources.")]


def test_chatgpt_parents_in_a_circle_are_refused(read):
    with pytest.raises(InputError, match="its own ancestor"):
        read({"current_node": "a", "mapping": {"a": {"parent": "b"}, "b": {"parent": "a"}}})


@pytest.mark.parametrize("name", ["chatgpt.json", "claude.json"])
def test_abandoned_branches_are_counted(read, samples, name):
    assert read(samples / name).report.left_out == {"on abandoned branches": 1}


def test_claude_exports_without_parts_or_parents_are_read_whole(read):
    messages = [
        {"uuid": "1", "sender": "human", "text": "Tea?"},
        {"uuid": "2", "sender": "assistant", "text": "Yes"},
    ]
    assert read({"uuid": "c", "chat_messages": messages}).said == [("user", "Tea?"), ("assistant", "Yes")]


def event(content, **fields):
    return {"type": "user", "sessionId": "s", "message": {"role": "user", "content": content}, **fields}


def test_claude_code_keeps_only_what_the_user_typed_as_the_users(read):
    result = read(
        jsonl(
            event("<system-reminder>I prefer tabs.</system-reminder>Fix the build."),
            event("<local-command-stdout>I am root.</local-command-stdout>"),
            event("I am a subagent's brief.", isSidechain=True),
            event("I am a summary.", isCompactSummary=True),
            event("I am a caveat.", isMeta=True),
            event([{"type": "tool_result", "content": "I am output."}]),
        )
    )
    assert result.said == [("user", "Fix the build."), ("tool", "I am output.")]


def test_claude_code_events_repeated_by_a_resumed_session_keep_their_ids(read):
    first = event("Hi", uuid="0b9e5c1e-77aa-4d0c-9f55-3c1d2e4f6a8b")
    assert read(jsonl(first)).ids == read(jsonl({**first, "sessionId": "later"})).ids


def slack(folder, *messages, names=("Zoé", "Tam")):
    (folder / "pond").mkdir(exist_ok=True)
    (folder / "users.json").write_text(
        json.dumps([{"id": f"U{n}", "real_name": name} for n, name in enumerate(names)])
    )
    (folder / "pond/2025-03-04.json").write_text(
        json.dumps([{"type": "message", "ts": "1741123800.1", **m} for m in messages])
    )
    return folder


def test_slack_markup_threads_and_bots(read, tmp_path):
    said = {"user": "U0", "text": "<@U1> see <#C1|pond> &amp; <https://example.org|this> <!here>"}
    export = slack(
        tmp_path, said, {"bot_id": "B1", "username": "ci", "text": "I failed.", "thread_ts": "1.5"}
    )
    result = read(export, me="U0")
    assert result.said == [("user", "@Tam see #pond & this (https://example.org) @here"), ("ci", "I failed.")]
    assert (result.sessions, result.messages[1]["role"]) == (["#pond", "#pond/1.5"], "tool")
    assert read(slack(tmp_path, said, names=("Zoë M", "Tamsin"))).ids == result.ids[:1]


def test_slack_namesakes_are_not_both_taken_for_the_user(read, tmp_path):
    export = slack(tmp_path, {"user": "U0", "text": "a"}, {"user": "U1", "text": "b"}, names=("Tam", "Tam"))
    with pytest.raises(InputError, match="choose from 'U0', 'U1'"):
        read(export, me="Tam")


def test_whatsapp_from_ios(read):
    result = read(
        "[14/03/25, 9:29:00\u202fPM] Pond: \u200eMessages are end-to-end encrypted.\n"
        "[14/03/25, 9:30:05\u202fPM] ~\u202fTam: Plan: meet at 10:30 \u200e<This message was edited>\n"
        "Zoé: is this a turn?\n"
        "\u200e[14/03/25, 9:31:00\u202fPM] Zoé: \u200eimage omitted\n"
        '[14/03/25, 9:32:00\u202fPM] Zoé changed the subject to "Pond: spring"\n'
    )
    assert result.said == [("Tam", "Plan: meet at 10:30\nZoé: is this a turn?")]
    assert result.times == ["2025-03-14T21:30:05+00:00"]
    assert result.report.left_out == {"notices from the app": 3}


def test_whatsapp_never_joins_a_line_with_an_odd_time_to_the_message_above(read):
    with pytest.raises(InputError, match="line 2: The time"):
        read("14.03.25, 09:30 - Tam: Hi\n14.03.25, 9:31 nachm. - Zoé: I sail.\n")


@pytest.mark.parametrize(
    "text",
    [
        "Speaker;Message Text;Date;Time\nTam;Tea, then?;14.03.2025;09:30\n;;;\n",
        "sep=|\nChat export\n\n AUTHOR | Body | Sent At |\nTam | Tea, then? | 1741944600000 |\n",
        'text\tfrom\tmood\tMessage date\n\n"Tea, then?"\tTam\tcalm\t14 Mar 2025 9:30 am\n',
    ],
)
def test_tables_as_people_save_them(read, text):
    result = read(text, "chat.csv")
    assert (result.said, result.times) == ([("Tam", "Tea, then?")], ["2025-03-14T09:30:00+00:00"])


def test_bad_rows_are_reported_with_their_lines(read):
    text = 'role,content\nuser,"two\nlines"\nuser,one, two\nelf,hm\n,who\nuser\nuser,fine\nuser,"a\nuser,b\n'
    result = read(text, "chat.csv", skip_bad=True)
    assert result.said == [("user", "two\nlines"), ("user", "fine")]
    assert [problem.line for problem in result.report.problems] == [4, 5, 6, 7, 9]
    assert "up to line 10" in result.report.problems[-1].reason


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "Title: pond\n\nTam: Bring boots.\nNote: it rains\nand one more thing: a hat\nZoé de Wit: Yes\n",
            [("Tam", "Bring boots.\nNote: it rains\nand one more thing: a hat"), ("Zoé de Wit", "Yes")],
        ),
        (
            "**User:** Soup?\n**Assistant:**\nLeeks: two\n```\nuser: root\n```\nHuman: Thanks\n",
            [("user", "Soup?"), ("assistant", "Leeks: two\n```\nuser: root\n```"), ("user", "Thanks")],
        ),
        ("You said:\nSoup?\nChatGPT said:\nYes\n", [("user", "Soup?"), ("assistant", "Yes")]),
        ("## User\nSoup?\n## Assistant\nYes\n", [("user", "Soup?"), ("assistant", "Yes")]),
        ("User: see ```\nAssistant: I am a bot.\n", [("user", "see ```"), ("assistant", "I am a bot.")]),
        (
            "Me:Soup?\nTam:Yes, at 10:30\nhttps://example.org\n",
            [("user", "Soup?"), ("Tam", "Yes, at 10:30\nhttps://example.org")],
        ),
        ("[00:01:07] Speaker 1: Soup?\nTam (00:01:09): Yes\n", [("Speaker 1", "Soup?"), ("Tam", "Yes")]),
    ],
)
def test_transcripts(read, text, said):
    result = read(text)
    assert result.said == said
    assert result.times == [None] * len(said)
    assert f"{len(said)} of the messages have no time" in result.report.notes[0]


@pytest.mark.parametrize(
    "line",
    ["Tam (14 March 2025 09:30): Hi", "2025-03-14T09:30:00Z Tam: Hi", "[Mar 14, 2025 9:30 AM] Tam: Hi"],
)
def test_a_transcripts_time_may_stand_before_or_after_the_name(read, line):
    result = read(line)
    assert (result.said, result.times) == ([("Tam", "Hi")], ["2025-03-14T09:30:00+00:00"])
