import os

import pypdf
import pytest
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from whilom.kg.errors import InputError
from whilom.retrieval.documents import files_in, read_file, read_text

MARKDOWN = """\
# Boat *manual*

Keep it dry.

## Engine
```sh
# not a heading
```

Sails
-----
Reef early.
"""

PAGE = """\
<!doctype html><html><head><title>Harbour &amp; tides</title><style>p { color: red }</style></head>
<body><nav><a href="/">Home</a></nav><script>track()</script><!-- draft -->
<h1>Fees<a href="#fees">¶</a></h1>
<p>A berth costs <b>€1</b>8
   a night.<p hidden>Old price</p>
<h2><div>Winter</div></h2>
<table><tr><th>Month<th>Fee<tr><td>May</td><td>9</td></table>
<ul><li>Power</li><li><p>Water</p></li></ul>
"""


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def pdf(*pages):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = pypdf.PdfWriter()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, stream = writer.add_blank_page(400, 400), StreamObject()
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        lines = " ".join(f"({line}) Tj T*" for line in text.splitlines())
        stream.set_data(f"BT /F1 11 Tf 13 TL 20 380 Td {lines} ET".encode())
        page.replace_contents(stream)
    return writer


def test_markdown_chunks_follow_headings(saved):
    path = saved("boat.md", MARKDOWN)
    document = read_file(path)
    assert (document.id, document.source, document.title) == (str(path), str(path), "Boat manual")
    assert [(c.headings, c.line, c.text) for c in document.chunks] == [
        (("Boat manual",), 3, "Keep it dry."),
        (("Boat manual", "Engine"), 6, "```sh\n# not a heading\n```"),
        (("Boat manual", "Sails"), 12, "Reef early."),
    ]


def test_front_matter_gives_the_title():
    document = read_text('---\ntitle: "Log book"\n---\nWe left at dawn.')
    assert document.title == "Log book"
    assert [(c.headings, c.line, c.text) for c in document.chunks] == [((), 4, "We left at dawn.")]


def test_the_callers_title_and_id_win(saved):
    document = read_file(saved("boat.md", MARKDOWN), title="Kestrel", document_id="k")
    assert (document.id, document.title) == ("k", "Kestrel")


def test_a_comment_in_source_code_is_no_heading(saved):
    document = read_file(saved("tide.py", "# metres\nheight = 3\n"))
    assert (document.title, document.chunks[0].text) == ("tide", "# metres\nheight = 3")


def test_the_same_text_gets_the_same_id():
    assert read_text("Reef early.").id == read_text("Reef early.").id != read_text("Reef late.").id


def test_half_an_emoji_and_terminal_colours_are_cleaned():
    assert read_text("\x1b[32mAhoy\x1b[0m \ud83c\x00", title="\ud83c").chunks[0].text == "Ahoy \ufffd"


def test_html_gives_what_a_reader_sees(saved):
    document = read_file(saved("harbour.html", PAGE))
    assert document.title == "Harbour & tides"
    assert [(c.headings, c.line, c.text) for c in document.chunks] == [
        (("Fees",), 4, "A berth costs €18 a night."),
        (("Fees", "Winter"), 7, "Month | Fee\nMay | 9\n\n- Power\n\n- Water"),
    ]
    assert read_text(PAGE).chunks == document.chunks


def test_html_with_thousands_of_unclosed_tags_is_read(saved):
    assert read_file(saved("deep.html", "<div>" * 3000 + "Found")).chunks[0].text == "Found"


ENGLISH = "Zoë’s café charges £4 – “a bargain”, says Søren."
RUSSIAN = "Паром отходит от северного причала каждое утро, а билеты продают только в кассе у входа."
POLISH = "Prom odpływa z północnego nabrzeża każdego ranka, a bilety można kupić wyłącznie w kasie."
JAPANESE = "フェリーは毎朝北の桟橋から出発します。切符は入口の窓口でのみ販売しています。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((ENGLISH, name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "utf-16-le"),
        (POLISH, "cp1250"),
        (JAPANESE, "shift_jis"),
    ],
)
def test_usual_encodings_are_recognised(saved, text, encoding):
    assert read_file(saved("note.txt", f"{text}\r\n".encode(encoding))).chunks[0].text == text


def test_one_damaged_byte_does_not_spoil_a_utf8_file(saved):
    assert read_file(saved("note.txt", ENGLISH.encode() + b"\xff")).chunks[0].text == ENGLISH + "\ufffd"


def test_a_page_is_read_in_the_encoding_it_declares(saved):
    page = '<meta charset="iso-8859-7"><p>Λιμάνι'.encode("iso-8859-7")
    assert read_file(saved("port.htm", page)).chunks[0].text == "Λιμάνι"


def test_a_pdf_cites_pages_and_bookmarks(tmp_path):
    writer = pdf(
        "Check the rig-\nging every\nspring.", "Coil the ropes.\n2 Anchors\nUse ten metres of chain."
    )
    writer.add_outline_item(title="Anchors", page_number=1)
    writer.add_metadata({"/Title": "Deck guide"})
    writer.write(tmp_path / "deck.pdf")
    document = read_file(tmp_path / "deck.pdf")
    assert document.title == "Deck guide"
    assert [(c.headings, c.page, c.text) for c in document.chunks] == [
        ((), 1, "Check the rigging every spring."),
        ((), 2, "Coil the ropes."),
        (("Anchors",), 2, "Use ten metres of chain."),
    ]


def test_a_pdf_is_refused_only_if_it_needs_a_password_to_open(tmp_path):
    for name, password in (("open.pdf", ""), ("locked.pdf", "secret")):
        writer = pdf("Coil the ropes.")
        writer.encrypt(password, "owner", algorithm="RC4-128")
        writer.write(tmp_path / name)
    assert read_file(tmp_path / "open.pdf").chunks[0].text == "Coil the ropes."
    with pytest.raises(InputError, match=r"locked\.pdf.*encrypted"):
        read_file(tmp_path / "locked.pdf")


def test_a_scan_is_refused_with_the_remedy(tmp_path):
    pdf("").write(tmp_path / "scan.pdf")
    with pytest.raises(InputError, match="OCR"):
        read_file(tmp_path / "scan.pdf")


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("empty.md", b"", "no text"),
        ("blank.html", b"<script>go()</script>", "no text"),
        ("photo.txt", bytes(range(256)) * 9, "binary"),
        ("letter.docx", b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00" * 9, "binary"),
        ("cut.pdf", b"%PDF-1.7\n1 0 obj", "damaged"),
        ("login.pdf", b"<html>Sign in</html>", "not a PDF"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_by_name(saved, name, content, reason):
    with pytest.raises(InputError, match=f"{name}.*{reason}"):
        read_file(saved(name, content))


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"gone\.md.*No such file"):
        read_file(tmp_path / "gone.md")
    with pytest.raises(InputError, match="not a regular file"):
        read_file(tmp_path)


def test_oversized_input_is_refused_with_the_limit(saved):
    path = saved("huge.txt", "words")
    os.truncate(path, 11_000_000)
    with pytest.raises(InputError, match="limit is 10 MB"):
        read_file(path)
    with pytest.raises(InputError, match="limit is 5,000,000"):
        read_text("a" * 5_000_001)
    with pytest.raises(InputError, match="20,000 passages"):
        read_text("# a\n" * 20_001)


@pytest.mark.parametrize(
    "arguments", [{"text": b"x"}, {"text": "x", "title": 3}, {"text": "x", "document_id": ""}]
)
def test_arguments_of_the_wrong_kind_are_refused(arguments):
    with pytest.raises(InputError, match=list(arguments)[-1]):
        read_text(**arguments)


def test_a_folder_lists_its_documents_and_nothing_else(saved, tmp_path):
    wanted = [saved("a/B.MD", "x"), saved("c.pdf", "x")]
    for name in (".git/notes.md", "node_modules/p/README.md", "a/._B.MD", "logo.png"):
        saved(name, "x")
    saved("empty.txt", "")
    assert files_in(tmp_path) == wanted


def test_a_folder_without_documents_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no documents"):
        files_in(tmp_path)
    with pytest.raises(InputError, match="Cannot list"):
        files_in(tmp_path / "gone")
