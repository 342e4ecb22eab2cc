import copy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pympi
import pytest
from eaf_builder import edit_in_elan, make_eaf, rows
from footage_maker import numbered, read_video, write_video

import elan_mouthgest
from elan_mouthgest.learning.model import load_model, save_model

RENDERED_A = ["LR05/CH01", "MO08", "TE03", "MO04", "LR02/LR10"]
RENDERED_B = ["MO07/LR03", "TO01/TO04", "LC06", "LR01", "LC04/LC05"]
STARTS_B, AT_REST_B = (4300, 5800, 8200, 9100, 11000), (2000, 6700)


def labels(path, tier):
    return [value for _, _, value in rows(path, tier)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run_python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True
    )


def test_the_example_gets_the_gestures_that_were_rendered(example, command):
    result = command(example.parent / "*.eaf")
    assert (result.returncode, result.stderr) == (0, "")
    assert labels(example, "MouthGesture_auto_A") == RENDERED_A
    signs = {start: label for start, _, label in rows(example, "MouthGesture_auto_B")}
    assert [signs.get(start) for start in (*STARTS_B, *AT_REST_B)] == [*RENDERED_B, None, None]
    assert len(pympi.Eaf(str(example)).get_annotation_data_for_tier("MouthGesture_score_B")) == len(signs)


def test_an_unchanged_rerun_and_the_help_write_nothing_and_load_no_torch(example):
    elan_mouthgest.suggest(example)
    before = contents(example.parent)
    code = (
        "import sys; from elan_mouthgest.cli import program\n"
        "for arguments in ['--help'], [sys.argv[1]]:\n"
        "    try: program(arguments)\n"
        "    except SystemExit as end: assert not end.code\n"
        "assert not {'torch', 'av', 'PyQt5'} & set(sys.modules)"
    )
    assert "already up to date" in run_python(code, example).stdout
    assert contents(example.parent) == before


def test_a_run_opens_no_network_connection_and_starts_no_program(example):
    code = (
        "import sys; seen = []\n"
        "watched = ('socket.connect', 'socket.sendto', 'socket.getaddrinfo', 'subprocess.Popen')\n"
        "sys.addaudithook(lambda event, details: event in watched and seen.append((event, details)))\n"
        "import elan_mouthgest, psutil\n"
        "def look(share): seen.extend(psutil.Process().net_connections())\n"
        "(report,) = elan_mouthgest.suggest(sys.argv[1], progress=look)\n"
        "print(report.signers[0].suggestions, seen)"
    )
    assert run_python(code, example).stdout == "5 []\n"


def test_a_correction_survives_a_run_with_other_settings(example):
    elan_mouthgest.suggest(example)
    edit_in_elan(example, "MouthGesture_auto_A", 3100, value="LC06")
    elan_mouthgest.suggest(example, spans="hand", threshold=0.2)
    assert (3100, 3540, "LC06") in rows(example, "MouthGesture_auto_A")


def test_a_bare_video_is_scanned_into_a_new_file(example, tmp_path):
    video = shutil.copy(example.with_name("dialogue_B.mp4"), tmp_path / "Gebärde [1].mp4")
    (report,) = elan_mouthgest.suggest(video)
    assert report.output == tmp_path / "Gebärde [1].eaf"
    found = rows(report.output, "MouthGesture_auto")
    for start, label in zip(STARTS_B, RENDERED_B, strict=True):
        assert any(abs(a - start) < 200 and abs(b - start - 440) < 200 and v == label for a, b, v in found)


def test_bad_files_stay_untouched_and_do_not_stop_the_rest(example, command):
    folder, whole = example.parent, example.with_name("dialogue_A.mp4").read_bytes()
    (folder / "text.eaf").write_text("no XML")
    (folder / "cut.eaf").write_bytes(example.read_bytes()[:900])
    (folder / "noise.mp4").write_bytes(bytes(range(256)) * 50)
    (folder / "short.mp4").write_bytes(whole[: len(whole) // 2])
    write_video(folder / "empty.mp4", numbered(30))
    pictures = read_video(folder / "dialogue_A.mp4", 6)
    half = write_video(folder / "half.mkv", pictures, options={"g": "10"})
    half.write_bytes(half.read_bytes()[: half.stat().st_size // 3])
    for name in ("missing.mp4", "noise.mp4", "short.mp4", "empty.mp4", "half.mkv"):
        make_eaf((folder / name).with_suffix(".eaf"), {"Gloss": [(500, 900, "A"), (5000, 5400, "B")]}, [name])
    before = contents(folder)
    result = command(folder, "--jobs", "2")
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 7
    assert all(f"{name}.eaf" in result.stderr for name in ("text", "cut", "noise", "short", "empty", "half"))
    assert "unexpected" not in result.stderr
    assert "1 of 8 files done" in result.stdout
    after = contents(folder)
    assert [name for name in before if before[name] != after[name]] == ["dialogue.eaf"]


def test_spans_that_cannot_be_classified_are_counted(example):
    marks = [(3100, 3540, "[MG]"), (20_000, 20_400, "[MG]")]
    path = make_eaf(example.with_name("late.eaf"), {"Mouth": marks}, ["dialogue_A.mp4"])
    (signer,) = elan_mouthgest.suggest(path)[0].signers
    assert (signer.spans, signer.suggestions, signer.skipped) == (2, 1, {"outside the video": 1})


def test_the_view_with_the_largest_face_is_chosen(example):
    small = [
        np.pad(each[::2, ::2], ((96, 96), (128, 128), (0, 0)))
        for each in read_video(example.with_name("dialogue_A.mp4"), 1)
    ]
    write_video(example.with_name("far.mp4"), small)
    write_video(example.with_name("top.mp4"), numbered(10))
    path = make_eaf(
        example.with_name("views.eaf"), {"Gloss": [(0, 400, "A")]}, ["top.mp4", "far.mp4", "dialogue_A.mp4"]
    )
    assert elan_mouthgest.check(path)[0].signers[0].video.path.name == "dialogue_A.mp4"


def test_two_signers_in_one_video_each_get_their_own_face(example):
    pairs = zip(*(read_video(example.with_name(f"dialogue_{tag}.mp4"), 5) for tag in "AB"), strict=True)
    write_video(example.with_name("both.mp4"), [np.hstack(pair) for pair in pairs])
    tiers = {"Mouth_A": [(3100, 3540, "[MG]")], "Mouth_B": [(4300, 4740, "[MG]")]}
    path, faces = make_eaf(example.with_name("both.eaf"), tiers, ["both.mp4"]), {"A": "left", "B": "right"}
    assert "--face A=left" in elan_mouthgest.suggest(path)[0].error
    elan_mouthgest.suggest(path, face=faces)
    assert [labels(path, f"MouthGesture_auto_{tag}") for tag in "AB"] == [["MO08"], ["MO07/LR03"]]
    make_eaf(path, tiers, ["dialogue_A.mp4"])
    videos = dict.fromkeys("AB", example.with_name("dialogue_A.mp4"))
    assert "only one clear face" in elan_mouthgest.suggest(path, face=faces, video=videos)[0].error


def test_check_shows_the_plan_and_writes_nothing(example, command):
    example.with_name("dialogue_B.mp4").unlink()
    before = contents(example.parent)
    result = command("check", example)
    assert result.returncode == 1
    assert all(part in result.stdout for part in ("Mouth_A", "dialogue_A.mp4", "5 mouth", "--media-dir"))
    assert contents(example.parent) == before


def test_two_files_of_one_name_cannot_share_an_output_folder(example, tmp_path):
    twin = shutil.copytree(example.parent, tmp_path / "twin") / example.name
    before = contents(example.parent)
    first, second = elan_mouthgest.suggest([example, twin, example], output_dir=tmp_path / "out")
    assert labels(first.output, "MouthGesture_auto_A") == RENDERED_A
    assert "different output folders" in second.error
    assert contents(example.parent) == before


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["x.eaf", "--face", "middle"], "'left' or 'right'"),
        (["x.eaf", "--model", "absent.safetensors"], "absent.safetensors"),
        (["x.eaf", "--config", "absent.yaml"], "absent.yaml"),
        (["reveiw"], '"review"'),
    ],
)
def test_wrong_usage_has_its_own_status(command, arguments, named):
    result = command(*arguments)
    assert result.returncode == 2
    assert named in result.stderr


def test_a_pympi_document_is_extended_in_memory(example):
    before = contents(example.parent)
    extended = elan_mouthgest.suggest_eaf(pympi.Eaf(str(example)), example.parent)
    assert [
        row[2] for row in sorted(extended.get_annotation_data_for_tier("MouthGesture_auto_A"))
    ] == RENDERED_A
    assert contents(example.parent) == before


def test_spans_of_a_video_can_be_classified_without_a_file(example):
    inside, beyond = elan_mouthgest.classify(
        example.with_name("dialogue_A.mp4"), [(3100, 3540), (50_000, 50_100)]
    )
    assert inside.ranking[0][0] == "MO08"
    assert sum(score for _, score in inside.ranking) == pytest.approx(1, abs=1e-4)
    assert beyond.skipped == "outside the video"


def test_the_documented_program_runs(example, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
    example.parent.rename(tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exec(page.split("```python")[1].split("```")[0])
    assert "('MO08'," in capsys.readouterr().out
    assert "STORM" in (tmp_path / "results" / "table.csv").read_text("utf-8")


def test_a_model_taught_again_under_the_same_name_counts_as_new(example, tmp_path):
    model, path = copy.deepcopy(load_model()), tmp_path / "ours.safetensors"
    found = []
    for _ in range(2):
        save_model(model, path)
        elan_mouthgest.suggest(example, model=path)
        found.append(labels(example, "MouthGesture_auto_A"))
        model.network.classifier.bias.data[model.card.labels.index("LC06")] += 100
    assert found == [RENDERED_A, ["LC06"] * 5]
