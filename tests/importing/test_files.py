"""Model files, sound and otherwise, in Python and on the command line."""

import contextlib
import pickle
import random
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest

import sqltree
from sqltree import SqlTreeError
from sqltree.importing.files import MAX_BYTES
from tests.cli.running import invoke, refusal, success
from tests.importing.samples import check_same, lgbm, table, xgb

READERS = {
    "model.txt": sqltree.from_lightgbm,
    "model.json": sqltree.from_xgboost,
    "model.ubj": sqltree.from_xgboost,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("models")
    lgbm(n_estimators=2).booster_.save_model(path / "model.txt")
    for name in ("model.json", "model.ubj"):
        xgb(n_estimators=2, max_depth=3).save_model(path / name)
    return path


def test_a_file_needs_no_library(folder):
    program = (
        "import sys; sys.modules.update(lightgbm=None, xgboost=None, sklearn=None); import sqltree; "
        "print(sqltree.from_lightgbm(sys.argv[1]).n_trees, sqltree.from_xgboost(sys.argv[2]).n_trees)"
    )
    arguments = [sys.executable, "-c", program, folder / "model.txt", folder / "model.ubj"]
    assert subprocess.run(arguments, capture_output=True, text=True, check=True).stdout == "2 2\n"


def test_a_file_that_was_saved_again_on_windows_is_the_same(folder, tmp_path):
    text = (folder / "model.txt").read_text("utf-8")
    (path := tmp_path / "model.txt").write_text(text, "utf-8-sig", newline="\r\n")
    check_same(sqltree.from_lightgbm(path), lgbm(n_estimators=2))


@pytest.mark.parametrize("name", READERS)
def test_a_file_that_is_cut_short_is_refused(folder, tmp_path, name):
    content = (folder / name).read_bytes().rstrip()
    for size in (*range(0, len(content), 97), len(content) - 1):
        (path := tmp_path / name).write_bytes(content[:size])
        with pytest.raises(SqlTreeError, match="Cannot import"):
            READERS[name](path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", READERS)
def test_damage_gives_a_clear_error_or_a_sound_model(folder, tmp_path, name):
    content, choose = (folder / name).read_bytes(), random.Random(0)
    spots = list(
        re.finditer(rb"(?s)." if name.endswith("ubj") else rb"-?[\d.]+", content.split(b"parameters:")[0])
    )
    for spot in choose.sample(spots, 120):
        choices = (
            [b"\xff", b"\x00", b"["]
            if name.endswith("ubj")
            else [b"-7", b"0", b"99999", b"1e999", b"NaN", b""]
        )
        (path := tmp_path / name).write_bytes(
            content[: spot.start()] + choose.choice(choices) + content[spot.end() :]
        )
        with contextlib.suppress(SqlTreeError):
            model = READERS[name](path)
            assert pickle.loads(pickle.dumps(model)).n_leaves == model.n_leaves


def test_other_files_are_refused_by_what_they_are(folder, tmp_path):
    (tmp_path / "pickled.bin").write_bytes(pickle.dumps(lgbm()))
    (tmp_path / "rows.csv").write_text("a,b\n1,2\n")
    xgb().get_booster().dump_model(tmp_path / "dump.json", dump_format="json")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    messages = {
        "pickled.bin": "is a pickle",
        "rows.csv": "neither LightGBM's text nor",
        "dump.json": "from dump_model",
        "huge.txt": "the limit is 268,435,456",
        "absent.txt": "No such file",
        ".": "not a file",
        folder / "model.json": "Use from_xgboost",
    }
    for name, message in messages.items():
        with pytest.raises(SqlTreeError, match=message):
            sqltree.from_lightgbm(tmp_path / name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": ["a"]}, "has 7 features, and `features` names 1"),
        ({"features": list("abcdefA")}, "two columns named 'a' and 'A'"),
        ({"classes": ["a", "b", "c"]}, "has 2 classes"),
        ({"classes": ["a", "a"]}, "must differ"),
        ({"classes": "ab"}, "takes a list"),
        ({"categories": {"color": ["a"]}}, "Did you mean 'colour'"),
        ({"target": "size"}, "another name"),
        ({"rounds": 3}, "the model has 2"),
    ],
)
def test_options_that_do_not_fit_are_refused(folder, options, message):
    with pytest.raises(SqlTreeError, match=message):
        sqltree.from_xgboost(folder / "model.json", **options)


def test_the_command_saves_a_model_that_scores(folder, tmp_path, monkeypatch, capfd):
    def run(line):
        return invoke(capfd, *shlex.split(line))

    monkeypatch.chdir(tmp_path)
    table()[0].to_parquet("rows.parquet")
    out = success(run(f"import {folder}/model.txt rows.parquet --name risk --target left --classes no,yes"))
    assert "Positive class: yes" in out and "Imported from LightGBM" in out
    found = sqltree.load("models.duckdb", "risk").predict_proba("rows.parquet")["yes"]
    np.testing.assert_allclose(found, lgbm(n_estimators=2).predict_proba(table()[0])[:, 1], atol=1e-9)
    assert "--replace" in refusal(run(f"import {folder}/model.ubj --name risk"))
    assert "1 tree," in success(run(f"import {folder}/model.ubj --name risk --replace --rounds 1"))
    assert "are for XGBoost" in refusal(run(f"import {folder}/model.txt --name other --rounds 1"))
