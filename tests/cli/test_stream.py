import os
import signal
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from idsvmr import TableModel, load

SERIES = (50 + 20 * np.sin(np.arange(80) / 2)).round(2)


def series_file(name, values):
    pd.DataFrame({"step": range(len(values)), "level": values}).to_csv(name, index=False)


def send(process, line):
    process.stdin.write(line + "\n")
    process.stdin.flush()


@pytest.mark.parametrize("target", ["total", "region"])
def test_each_row_is_predicted_by_a_fit_on_the_window_before_it(idsvmr, sales, target):
    frame = sales[:40].drop(columns=["order", "customer"])
    frame.loc[[20, 39], target] = None
    frame.to_csv("a.csv", index=False)
    lines = idsvmr("stream", "a.csv", "--window", 15, "--target", target).frame
    expected = [
        TableModel(target=target, window=15).fit(frame[:i]).predict(frame[i : i + 1])[0] for i in range(1, 40)
    ]
    assert lines.prediction[1:].tolist() == pytest.approx(expected)
    known = lines.dropna(subset="actual")
    guesses = known.prediction[1:], known.actual.shift()[1:]
    errors = [
        each != known.actual[1:] if target == "region" else abs(each - known.actual[1:]) for each in guesses
    ]
    assert [lines.error[39], lines.naive_error[39]] == pytest.approx([each.mean() for each in errors])


def test_lags_forecast_the_unseen_step_and_resume_where_they_stopped(idsvmr):
    series_file("all.csv", SERIES[:-1])
    whole = idsvmr("stream", "all.csv", "--lags", 3).frame
    assert whole.prediction[79] == pytest.approx(SERIES[-1], abs=1)
    assert whole.error[78] < whole.naive_error[78] / 3
    series_file("a.csv", SERIES[:50])
    series_file("b.csv", SERIES[50:-1])
    for name in ("a.csv", "b.csv"):
        facts = idsvmr("stream", name, "--lags", 3, "--target", "LEVEL", "--model", "m", "--json").json
    assert (facts["scored"], facts["forecast"]) == (29, pytest.approx(whole.prediction[79]))


def test_rows_without_a_value_look_further_ahead(idsvmr):
    series_file("a.csv", [*SERIES[:76], None, None, None])
    assert idsvmr("stream", "a.csv", "--lags", 3).frame.prediction[76:].tolist() == pytest.approx(
        SERIES[76:], abs=3
    )


def test_a_series_of_labels_can_be_forecast(idsvmr):
    series_file("a.csv", ["sun", "sun", "rain"] * 9 + ["sun", "sun"])
    assert idsvmr("stream", "a.csv", "--lags", 2, "--json").json["forecast"] == "rain"


def test_a_saved_model_predicts_rows_that_have_no_target_column(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "m", "--key", "order")
    saved = Path("m").read_bytes()
    sales.drop(columns=["total", "order"]).to_csv("new.csv", index=False)
    predicted = idsvmr("stream", "new.csv", "--model", "m").frame.prediction
    np.testing.assert_allclose(predicted, load("m").predict(sales))
    assert Path("m").read_bytes() == saved


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("stop", "seconds"), [(signal.SIGTERM, 1000), (signal.SIGINT, 0.05)])
def test_a_live_pipe_is_answered_at_once_and_saved_beside_anothers_change(idsvmr, launch, stop, seconds):
    Path("a.csv").write_text("x,y\n0,0\n1,2\n2,4\n")
    idsvmr("fit", "a.csv", "-o", "m")
    process = launch("stream", "-", "--model", "m", "--save-every", seconds)
    send(process, "x,y\n3,6")
    assert process.stdout.readline().startswith("row,prediction")
    assert process.stdout.readline().startswith("1,")
    deadline = time.monotonic() + 30
    while seconds < 1 and len(load("m").ids_) < 4:  # it saves while it waits for the next row
        assert time.monotonic() < deadline
        time.sleep(0.02)
    idsvmr("forget", "m", "--ids", 1)
    send(process, "4,8")
    assert process.stdout.readline().startswith("2,")
    time.sleep(0.2)  # Python misses a signal that comes just as a read begins, until that read ends
    process.send_signal(stop)
    assert process.wait(60) == 128 + stop
    assert "Read 2 rows." in process.stderr.read()
    assert load("m").to_frame().x.to_dict() == {0: 0, 2: 2, 3: 3, 4: 4}


def test_a_wild_value_spoils_neither_the_forecasts_nor_the_running_error(idsvmr):
    series_file("a.csv", [*SERIES[:60], -9999, *SERIES[61:]])
    result = idsvmr("stream", "a.csv", "--lags", 3)
    assert result.frame.prediction[61:80].tolist() == pytest.approx(SERIES[61:], abs=2)
    assert result.frame.error[79] < result.frame.naive_error[79] < 10
    assert "-9999" in result.err


def test_a_model_of_a_series_asks_for_its_lags(idsvmr):
    series_file("a.csv", SERIES[:12])
    idsvmr("stream", "a.csv", "--lags", 3, "--model", "m")
    assert "pass --lags 3" in idsvmr("stream", "a.csv", "--model", "m", code=1).err
