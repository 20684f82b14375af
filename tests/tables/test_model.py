import copy
import pickle
import struct

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.svm import SVC, SVR

from idsvmr import TableModel, load, settings, storage
from idsvmr.io.table import TableError
from idsvmr.storage import ModelFileError, Record
from idsvmr.tables import matching

TASKS = pytest.mark.parametrize("task", ["regression", "classification"])


def table(count, seed=0, task="regression"):
    random = np.random.default_rng(seed)
    size, colour = random.uniform(10, 30, count), random.choice(["red", "green", "blue"], count)
    y = 100 * np.sin(size / 4) + 50 * (colour == "red") + random.normal(0, 10, count)
    y = y if task == "regression" else np.array(["low", "middle", "high"])[np.digitize(y, [-40, 40])]
    return pd.DataFrame({"size": size, "noise": random.normal(size=count), "colour": colour, "y": y})


def untidy(count, random, task):
    """Rows that widen ranges, bring labels, lack cells and hold codes for missing values."""
    frame = table(count, random.integers(10**6), task)
    frame.insert(0, "day", np.datetime64("2024-01-01") + random.integers(0, 400, count))
    changes = [("size", np.nan), ("size", -9999), ("noise", random.uniform(3, 6)), ("day", None), ("y", None)]
    changes += [("colour", None), ("colour", random.choice(list("abc")))]
    for name, value in [*changes, ("y", -99999 if task == "regression" else "rare")]:
        frame.loc[random.random(count) < 0.04, name] = value
    return frame


def assert_same(model, fresh, probe):
    if model.rows.classifies:
        assert model.predict(probe).tolist() == fresh.predict(probe).tolist()
    if model.state.solutions:
        within = 1e-6 * model.encoder.target_span
        np.testing.assert_allclose(model.decision_function(probe), fresh.decision_function(probe), 0, within)


@TASKS
def test_it_agrees_with_libsvm_behind_scikit_learns_encoders(task):
    frame, probe = table(150, 0, task), table(40, 1, task)
    encoders = make_column_transformer((MinMaxScaler(), ["size", "noise"]), (OneHotEncoder(), ["colour"]))
    X, P = encoders.fit_transform(frame), encoders.transform(probe)
    model = TableModel(C=2, epsilon=0.05, gamma=1.5, scale="range").fit(frame)
    if task == "regression":
        low, span = frame.y.min(), np.ptp(frame.y)
        expected = low + span * SVR(C=2, epsilon=0.05, gamma=1.5, tol=1e-7).fit(
            X, (frame.y - low) / span
        ).predict(P)
        np.testing.assert_allclose(model.predict(probe), expected, atol=1e-4 * span)
    else:
        expected = SVC(C=2, gamma=1.5, tol=1e-7).fit(X, frame.y).decision_function(P)
        np.testing.assert_allclose(model.decision_function(probe), expected, atol=1e-4)


@TASKS
@pytest.mark.parametrize("seed", range(10))
def test_after_any_calls_it_predicts_what_a_fresh_fit_would(task, seed):
    random = np.random.default_rng(seed)
    settings = {"task": task, "window": [None, 40][seed % 2], "C": 3.0}
    settings |= {2: {"scale": False, "gamma": "root"}, 3: {"scale": "range"}, 4: {"scale": "standard"}}.get(
        seed, {}
    )
    model, probe = TableModel(**settings), untidy(30, random, task)
    held, next_id = probe[:0].assign(weight=1.0), 0  # the test's own account of the rows
    for call in ["add", *random.choice(["add", "add", "forget", "amend", "retune", "reload"], 24)]:
        ids = random.permutation(held.index)[: random.choice([1, 3, len(held) // 2 + 1])]
        if call == "add" or len(held) < 10:
            new = untidy(random.choice([1, 4, 50]) if len(held) > 9 else 50, random, task)
            weights = random.choice([0, 0.5, 1, 1, 1, 2], len(new))
            model.partial_fit(
                new.rename(columns=str.upper).iloc[:, ::-1] if next_id else new, sample_weight=weights
            )
            new = new.assign(weight=weights).dropna(subset="y")
            new.index, next_id = next_id + np.arange(len(new)), next_id + len(new)
            held = pd.concat([held, new])[-(settings["window"] or 0) :]
        elif call == "forget":
            model.forget(ids)
            held = held.drop(ids)
        elif call == "amend":
            held.loc[ids, ["y", "weight"]] = [500.0 if task == "regression" else "other", 2.0]
            model.amend(ids, held.y[ids[0]], 2)
        elif call == "retune":
            settings["C"] = random.uniform(0.5, 10)
            model.retune(C=settings["C"])
        else:
            model = pickle.loads(pickle.dumps(model))
        assert model.ids_.tolist() == held.index.tolist()
        assert model.kkt_violation() <= model.tolerance_
        assert_same(
            model, TableModel(**settings).fit(held.drop(columns="weight"), sample_weight=held.weight), probe
        )


def test_rows_inside_the_ranges_follow_a_path_even_beside_missing_cells():
    frame = table(200)
    frame.loc[:20, "size"] = np.nan
    for scale in (True, False):
        model = TableModel(scale=scale).fit(frame)
        store = model.state.rows.store
        model.partial_fit({"size": [20, None], "noise": [0, 0.5], "colour": ["red", None], "y": [900, 0]})
        assert model.state.rows.store is store  # no row was encoded again
        assert model.report_.jumps == 0


def test_a_trace_has_every_row_that_changed_set():
    model = TableModel().fit(table(60))
    before = model.sets_
    with model.trace() as events:
        model.retune(C=3).retune(C=1)
    assert {event.call for event in events} == {0, 1}
    assert {event.row for event in events} >= set(model.ids_[before != model.sets_].tolist()) != set()


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize(("column", "value"), [("size", -9999), ("y", -9999), ("y", 1e38), ("y", -1e7)])
def test_one_wild_value_does_not_flatten_the_model(kernel, column, value):
    frame, probe = table(200), table(100, 1)
    spoiled = frame.copy()
    spoiled.loc[7, column] = value
    clean, model = (TableModel(kernel=kernel).fit(each) for each in (frame, spoiled))
    assert np.std(model.predict(probe) - probe.y) < 1.05 * np.std(clean.predict(probe) - probe.y)
    assert [column in note for note in model.notes_] == [True] * (value == -9999)


def test_nor_does_an_input_with_nine_digits_too_many():
    test_one_wild_value_does_not_flatten_the_model("rbf", "size", 1e9)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"y": [1, 2, 9]}, 2),
        ({"x": [None] * 3, "z": ["a"] * 3, "y": [1, 2, 9]}, 2),
        ({"x": [1, 2, 3], "y": [4, 4, 4]}, 4),
        ({"x": [1, 2, 3], "y": ["a"] * 3}, "a"),
        ({"x": [1], "y": [4]}, 4),
    ],
)
def test_degenerate_tables_get_an_answer(data, expected):
    assert TableModel(epsilon=0).fit(data).predict(data)[0] == pytest.approx(expected)


@TASKS
def test_it_can_start_empty_and_be_emptied(task):
    frame = table(30, 0, task).convert_dtypes()  # in pandas 2, an empty column of text would have no kind
    model = TableModel().partial_fit(frame[:0]).partial_fit(frame)
    model = pickle.loads(pickle.dumps(model.forget(model.ids_)))
    with pytest.raises(ValueError, match="no rows"):
        model.predict(frame)
    assert model.partial_fit(frame).ids_[0] == 30
    assert_same(model, TableModel().fit(frame), frame)


def test_a_column_without_values_takes_its_kind_from_later_rows():
    frame = table(40)
    frame.loc[:19, "colour"] = None
    model = TableModel().fit(frame[:20].assign(colour=np.nan))
    assert "colour" not in model.kinds()
    assert_same(model.partial_fit(frame[20:]), TableModel().fit(frame), frame)


def test_a_failed_or_cancelled_call_changes_nothing():
    def cancel(stage, share):
        raise KeyboardInterrupt

    model = TableModel().fit(table(50))
    saved, snapshot = pickle.dumps(model), copy.copy(model)
    for call in (
        lambda: model.partial_fit(table(5).drop(columns="noise")),
        lambda: model.partial_fit(table(2), sample_weight=[1, -1]),
        lambda: model.partial_fit(table(2).assign(size="big")),
        lambda: model.fit(table(5).assign(y=np.nan)),
        lambda: model.forget([3, 50]),
        lambda: model.amend([1, 2], [1, 2, 3]),
        lambda: model.retune(C=-1),
        lambda: model.retune(target="size"),
    ):
        with pytest.raises(ValueError, match=r"noise|weight|big|id 50|2 ids|not -1|target"):
            call()
    with pytest.raises(KeyboardInterrupt), model.progress(cancel):
        model.partial_fit(table(500, 1))
    assert pickle.dumps(model) == saved
    assert pickle.dumps(snapshot.forget([0])) != pickle.dumps(model) == saved


def test_a_key_skips_unchanged_rows_and_replaces_changed_ones():
    frame = table(30).assign(order=np.arange(30))
    model = TableModel(key="order").fit(frame[:20])
    frame.loc[15, "y"] += 30
    frame.loc[29, "y"] = np.nan
    outcome = model.partial_fit(frame[10:].astype({"order": float})).outcome_
    assert outcome == (range(20, 30), 1, 9, 1, 0)
    assert model.ids_where("order", "15").tolist() == model.ids_of({"ORDER": [15]}).tolist() == [20]
    assert_same(model, TableModel(ignore="order").fit(frame), frame)
    with pytest.raises(TableError, match="row 0 and row 2 have the same key"):
        model.partial_fit(frame.iloc[[3, 4, 3]])
    with pytest.raises(TableError, match="no value for the key"):
        model.partial_fit(frame.assign(order=None))


def test_an_overlapping_export_does_not_bring_back_what_left_the_window():
    frame = table(40).assign(order=np.arange(40))
    model = TableModel(key="order", window=20).fit(frame[:30]).partial_fit(frame[:35])
    assert model.to_frame().order.tolist() == list(map(str, range(15, 35)))


@pytest.mark.parametrize("between", ["forget", "correct", "drop"])
def test_nor_does_it_after_a_row_was_forgotten_or_the_oldest_corrected_or_dropped(between):
    frame = table(40).assign(order=np.arange(40))
    model = TableModel(key="order", window=20).fit(frame[:30])
    if between == "forget":
        model.forget(model.ids_where("order", 25))
        frame = frame.drop(25)
    elif between == "drop":
        frame = frame.drop(10)
    else:
        frame.loc[10, "y"] += 1
        model.partial_fit(frame[:30])
    assert model.partial_fit(frame[:-5]).outcome_.ids == range(model.state.next_id - 5, model.state.next_id)
    for end in range(1, 6):  # until a corrected row, which is held as if new, is the oldest
        frame = pd.concat([frame, table(5, end).assign(order=np.arange(5) + 35 + 5 * end)])
        model.partial_fit(frame)
        assert set(model.to_frame().order) - {"10"} <= set(frame.order[-20:].astype(str))


def test_an_export_with_the_newest_rows_first_brings_them_into_a_full_window():
    frame = table(25).assign(order=np.arange(25))
    model = TableModel(key="order", window=20).fit(frame[:20]).partial_fit(frame[::-1])
    assert sorted(map(int, model.to_frame().order)) == list(range(5, 25))


def test_rows_are_found_by_their_cells_one_copy_each():
    frame = table(10)
    frame.loc[2, "size"] = np.nan
    model = TableModel().fit(frame.iloc[[*range(10), 2, 2]])
    assert model.ids_of(frame.iloc[[2, 5, 2]]).tolist() == [11, 5, 10]
    assert model.ids_where("size", None).tolist() == [2, 10, 11]
    with pytest.raises(TableError, match="row 1 matches no row"):
        model.ids_of(frame.iloc[[5, 5]])


def test_a_repeated_run_is_told_from_rows_that_merely_recur():
    def start(held, new):
        model = TableModel().fit(held)
        return matching.repeated_run(model.rows, model.schema.rows(new))

    frame, coins = table(100), pd.DataFrame(np.random.default_rng(0).integers(0, 2, (4000, 2)))
    assert start(frame[:60], frame.iloc[[99, *range(45, 90)]]) == 1
    assert start(frame[:60], frame[56:60]) == 0
    assert start(frame[:60], frame[57:]) is None
    assert start(coins[:2000], coins[2000:]) is None
    assert start(coins[:2000], coins[1000:2000]) == 0


@TASKS
def test_a_forgotten_row_leaves_no_trace_in_a_file_or_a_pickle(task, tmp_path):
    frame = table(40, 0, task).assign(who="someone")
    marked = frame[:1].assign(
        size=77.125, colour="MARK", who="MARK", y=777.125 if task == "regression" else "MARK"
    )
    model = TableModel(keep="who").fit(pd.concat([marked, frame]))
    markers = (b"MARK", b"77.125", struct.pack("<d", 77.125), struct.pack("<d", 777.125))
    assert sum(marker in pickle.dumps(model) for marker in markers) >= 2
    model.forget(model.ids_where("who", "MARK")).save(tmp_path / "m")
    for data in ((tmp_path / "m").read_bytes(), pickle.dumps(model)):
        assert not any(marker in data for marker in markers)
    assert_same(load(tmp_path / "m"), pickle.loads(pickle.dumps(model)), frame)


def test_a_stream_of_new_labels_does_not_pile_them_up():
    model, frame = TableModel(keep="who", window=10), table(600).assign(who=np.arange(600))
    for start in range(0, 600, 10):
        model.partial_fit(frame[start : start + 10])
    assert len(model.rows.labels[0]) <= 130


@pytest.mark.parametrize(
    "spoil",
    [
        lambda table, arrays: arrays["cells"].__setitem__((0, 0), 11.0),
        lambda table, arrays: arrays["cells"].__setitem__((2, 0), 7.0),
        lambda table, arrays: arrays.update(cells=arrays["cells"][:, 1:]),
        lambda table, arrays: arrays.pop("row_weights"),
        lambda table, arrays: table["columns"][0].update(kind="colour"),
        lambda table, arrays: table["settings"].update(C=1),
        lambda table, arrays: table["settings"].update(ranges=3),
        lambda table, arrays: table.clear(),
    ],
)
def test_a_record_that_contradicts_itself_is_refused(spoil):
    record = storage.loads(storage.dumps(TableModel().fit(table(20)).to_record()))
    spoil(record.fields["table"], record.arrays)
    with pytest.raises(ModelFileError, match="damaged"):
        TableModel.from_record(Record(record.kind, record.fields, record.arrays))


@pytest.mark.parametrize("verb", ["fit", "partial_fit"])
def test_targets_passed_as_to_an_estimator_are_not_taken_for_weights(verb):
    frame = table(20)
    with pytest.raises(TypeError, match="positional"):
        getattr(TableModel(), verb)(frame.drop(columns="y"), frame.y.abs())


def test_true_and_false_are_the_same_labels_however_a_program_spells_them():
    flags = np.arange(12) % 2 == 0
    frame = pd.DataFrame({"flag": flags, "x": np.arange(12) / 2, "y": ~flags})
    excel = frame.assign(flag=np.where(flags, "TRUE", "FALSE"), y=np.where(flags, "FALSE", "TRUE"))
    model = TableModel().fit(excel[:6]).partial_fit(frame[6:])
    assert model.classes_.tolist() == ["FALSE", "TRUE"]
    np.testing.assert_allclose(
        model.decision_function(frame), TableModel().fit(excel).decision_function(excel)
    )
    assert model.ids_where("flag", "true").tolist() == list(range(0, 12, 2))


def test_durations_are_seconds():
    model = TableModel().fit(pd.DataFrame({"wait": pd.to_timedelta(["90s", None, "1h"]), "y": [1, 2, 3]}))
    np.testing.assert_array_equal(model.to_frame().wait, [90, np.nan, 3600])


def test_columns_may_be_named_by_number_but_a_key_is_only_one():
    frame = pd.DataFrame(np.arange(12).reshape(3, 4))
    model = TableModel(target=1, keep=0, ignore=None).fit(frame)
    assert (model.schema.target, model.ids_where(0, 4).tolist()) == ("1", [1])
    with pytest.raises(ValueError, match="key is one column"):
        TableModel(key=[0, 1])


@pytest.mark.parametrize("role", ["keep", "ignore"])
def test_rows_are_found_by_any_of_several_values(role):
    data = {"who": [7, 8, None, 9], "other": [0] * 4, "y": [1, 2, 3, 4]}
    model = TableModel(**{role: "who" if role == "keep" else "other"}).fit(data)
    found = [model.ids_where("who", each).tolist() for each in ([9, 7], np.nan, {8, None}, [])]
    assert found == [[0, 3], [2], [1, 2], []]


@pytest.mark.parametrize("unit", ["s", "ns"])
def test_a_key_of_dates_matches_the_same_days_in_a_file(unit):
    days = ["2024-01-30", "2024-01-31"]
    model = TableModel(key="day").fit(pd.DataFrame({"day": np.array(days, f"M8[{unit}]"), "y": [1, 2]}))
    assert model.partial_fit({"day": days, "y": [1, 2]}).outcome_.unchanged == 2


def test_class_weights_reach_labels_that_were_not_given_as_text():
    frame = table(40).assign(y=np.arange(40) % 3 == 0)
    weighted = pickle.loads(pickle.dumps(TableModel(class_weight={True: 5}).fit(frame)))
    assert_same(weighted, TableModel().fit(frame).retune(class_weight={"True": 5}), frame)
    assert weighted.state.formulation.weights.tolist() == (1 + 4 * frame.y).tolist()


def test_a_kind_of_machine_that_tables_do_not_offer_is_refused(monkeypatch):
    monkeypatch.setitem(settings.TASKS, "quantile", settings.RegressionSettings)
    with pytest.raises(ValueError, match="the task is regression or classification, not 'quantile'"):
        TableModel(task="quantile")


@pytest.mark.parametrize("seed", range(3))
def test_huge_values_that_go_one_by_one_leave_no_rounding_in_gamma(seed):
    random = np.random.default_rng(seed)
    x = np.r_[10.0 ** np.arange(10, 0, -1) * (1 + random.random(10)), random.random(100)]
    frame = pd.DataFrame({"x": x, "y": np.sin(6 * x)})
    model = TableModel(scale=False).fit(frame)
    for i in range(10):
        model.forget([i])
    assert_same(pickle.loads(pickle.dumps(model)), TableModel(scale=False).fit(frame[10:]), frame[10:])
