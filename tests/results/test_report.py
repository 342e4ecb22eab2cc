import base64
import re

from click.testing import CliRunner
from eaf_builder import make_eaf, suggest, suggestion
from lxml import html

from elan_mouthgest.cli import program
from elan_mouthgest.results import report


def page_of(*files, **options):
    output = files[0].with_name("page.html")
    report(files, output, **options)
    return html.parse(output).getroot()


def section(page, name):
    rows = page.xpath(f'//h2[@id="{name}"]/following::table[1]//tr')
    return [[" ".join(cell.text_content().split()) for cell in row] for row in rows]


def test_the_figures(reviewed):
    page = page_of(reviewed)
    assert section(page, "counts") == [["Signer", "LR02/LR10", "LC06", "none"], ["Änne", "2 +2", "1", "1"]]
    assert section(page, "durations")[1][2:5] == ["4", "350", "175–525"]
    assert section(page, "glosses")[1] == ["LC06", 'GRÜN, "so" 1 of 1']
    assert section(page, "accepted")[1:] == [["LR02/LR10", "50% 2 of 4", "", "none 1 LC06 1", "0% 0 of 1"]]
    assert [row[1:3] for row in section(page, "progress")[1:]] == [["A · Änne", "67% 4 of 6"], ["B", "–"]]


def test_it_is_self_contained_faceless_and_escaped(reviewed):
    page = page_of(reviewed)
    assert not page.xpath("//script | //img | //link | //*[@src]")
    assert all(link.startswith("#") for link in page.xpath("//@href"))
    assert not re.search(r"url\(|@import", page.findtext(".//style"))
    assert "<script>alert(1)</script>" in section(page, "glosses")[0][1]


def test_across_files_a_signer_is_a_participant(tmp_path):
    files = []
    for name, tag, who in [("1", "A", "Eva"), ("2", "B", "Eva"), ("3", "A", ""), ("4", "A", "")]:
        files.append(
            make_eaf(tmp_path / f"{name}.eaf", {f"Gloss_{tag}": []}, participants={f"Gloss_{tag}": who})
        )
        suggest(files[-1], [suggestion(0, 100)])
    counts = dict(section(page_of(*files), "counts")[1:])
    assert (counts["Eva"], counts["All"], len(counts)) == ("+2", "+4", 4)


def test_files_without_suggestions_say_what_to_do(tmp_path):
    assert "no suggestions or decisions yet" in page_of(make_eaf(tmp_path / "a.eaf", {})).text_content()


def test_the_commands_with_faces_on_request(example):
    def run(*arguments):
        return CliRunner().invoke(program, list(map(str, arguments)))

    page, table = example.with_name("page.html"), example.with_name("table.csv")
    suggest(example, [suggestion(1400, 1840)])
    assert run("report", example, "--output", page, "--faces").exit_code == 0
    (source,) = html.parse(page).xpath("//img/@src")
    assert base64.b64decode(source.removeprefix("data:image/jpeg;base64,")).startswith(b"\xff\xd8")
    partly = run("export", example, example.with_name("gone.eaf"), "--output", table)
    assert partly.exit_code == 1 and "gone.eaf does not exist" in partly.stderr
    assert len(table.read_text("utf-8").splitlines()) == 2
    assert run("export", example, "--output", example).exit_code == 2
    assert len(run("template", "--output-dir", example.parent, "--signer", "A").stdout.splitlines()) == 3
