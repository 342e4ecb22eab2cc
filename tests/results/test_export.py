import codecs
import csv

import pytest
from eaf_builder import suggest, suggestion

from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.results import export


def table(eaf, **options):
    output = eaf.with_name("table.csv")
    export([eaf], output, **options)
    assert output.read_bytes().startswith(codecs.BOM_UTF8)
    with output.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=";" if options else ","))


def test_one_row_for_each_decision_and_waiting_suggestion(reviewed):
    before, rows = reviewed.read_bytes(), table(reviewed)
    assert [(row["start_ms"], row["gloss"], row["decision"], row["annotator"]) for row in rows] == [
        ("0", "'=1+1", "LR02/LR10", "Kim"),
        ("0", "'=1+1", "MO08", "Jo"),
        ("1000", "'-X", "LR02", "Kim"),
        ("2000", "ДОМ", "none", "Kim"),
        ("3000", 'GRÜN, "so"', "LC06", ""),
        ("4000", "<script>alert(1)</script>", "", ""),
        ("5000", "''@home", "", ""),
    ]
    assert {(row["signer"], row["participant"], row["suggestion"], row["score"]) for row in rows} == {
        ("A", "Änne", "LR02/LR10", "0.80")
    }
    assert rows[0]["comment"] == "'+ two\nlines"
    assert reviewed.read_bytes() == before


def test_a_decision_keeps_what_was_suggested_at_the_time(reviewed):
    suggest(reviewed, [suggestion(0, 100, "TE03", 0.5)], model="m2")
    first = table(reviewed)[0]
    assert (first["suggestion"], first["model"]) == ("LR02/LR10", "m1")


def test_semicolons_come_with_decimal_commas(reviewed):
    assert table(reviewed, semicolons=True)[0]["score"] == "0,80"


def test_a_bad_file_is_reported_and_the_rest_exported(reviewed, tmp_path):
    (tmp_path / "bad.eaf").write_text("no")
    outcome = export([tmp_path], tmp_path / "t.csv")
    assert (outcome.files, outcome.rows, len(outcome.errors)) == (1, 7, 1)
    written = (tmp_path / "t.csv").read_bytes()
    with pytest.raises(MouthGestError, match=r"bad\.eaf"):
        export([tmp_path / "bad.eaf"], tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == written


def test_the_output_cannot_be_a_corpus_file(reviewed):
    with pytest.raises(UsageError, match=r"\.csv"):
        export([reviewed], reviewed)
