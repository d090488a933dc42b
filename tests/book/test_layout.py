from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from book._ext.layout import lay_out
from hookfit.notebooks.prose import BANNER


def test_a_page_has_its_banner_first_its_code_folded_and_its_sentences_as_text():
    notice = {"title": "Simulated", "text": "All of it.", "warning": False}
    banner = new_output("display_data", {"text/markdown": "> All"}, metadata={BANNER: notice})
    sentence = new_output("display_data", {"text/markdown": "It is 4 nM."})
    cells = [
        new_markdown_cell("# Title\n\nIntroduction."),
        new_code_cell("fit()", outputs=[banner]),
        new_code_cell('say(t"It is {dose}.")', outputs=[sentence]),
    ]
    first, code, last = lay_out(new_notebook(cells=cells)).cells
    assert first.source.index("All of it.") < first.source.index("Introduction.")
    assert (code.metadata.tags, code.outputs) == (["hide-input"], [])
    assert (last.cell_type, last.source) == ("markdown", "It is 4 nM.")


def test_a_page_drops_the_compilers_notice_but_no_other_message():
    texts = ["Compiling paper.stan, once.\n", "Compiling hill.stan.\nRuntimeWarning: overflow\n"]
    outputs = [new_output("stream", name="stderr", text=text) for text in texts]
    (cell,) = lay_out(new_notebook(cells=[new_code_cell("fit()", outputs=outputs)])).cells
    assert [output.text for output in cell.outputs] == ["RuntimeWarning: overflow\n"]
