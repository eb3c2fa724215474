import re

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from adaboost_bench.report.document import Bullets, Heading, Paragraph, TextTable
from adaboost_bench.report.render.escaping import latex, visible
from adaboost_bench.report.render.markdown import to_markdown

PIECES = [*"\\`*_[]()<>|&#!~$%^{}-+=:.@ \n\t\x1b", "a", "1", "<b>", "&amp;", "---", "1. ", "__"]
texts = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)


@given(texts)
@example("![x](y.png) **b** _i_ `c` <script>")
@example("1) a | b \\| c")
@example("- - -")
@example("--")
def test_markdown_reads_back_as_the_same_plain_text(text):
    blocks = [Heading(text), Paragraph(text), Bullets([text]), TextTable("", [text], [[text]])]
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(to_markdown(blocks))
    read = [[(c.type, c.content) for c in t.children] for t in tokens if t.type == "inline"]
    assert read == [[("text", visible(text).strip())]] * 5


@given(texts)
@example(r"\input{notes} 100% ^^5c")
def test_latex_has_no_command_or_special_character_but_our_own(text):
    ours = r"\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{\}|\\[&%$#_{}]|\{[][*]\}"
    assert not re.search(r"[][\\&%$#_{}~^\n]", re.sub(ours, "", latex(text)))


def test_control_codes_are_spelt_out_and_letters_are_kept():
    assert visible("Trần\x1b[2J\x9b\u202e\n") == r"Trần\x1b[2J\x9b\u202e\n"
