"""The models that a worker holds, and what each of Weka's requests does to them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from idsvmr.base.progress import Progress
from idsvmr.weka.header import Header
from idsvmr.weka.machines import Machine
from idsvmr.weka.model import Model
from idsvmr.weka.protocol import Frame


class Service:
    def __init__(self) -> None:
        self._models: dict[int, Model] = {}

    def answer(self, request: Mapping[str, Any], rows: bytes, snapshot: bytes, progress: Progress) -> Frame:
        for number in request["free"]:
            self._models.pop(number, None)
        if request["verb"] == "open":
            model = _new_model(**request["recipe"])
            reply = _open(model, rows, snapshot, progress)
            self._models[request["model"]] = model
            return reply
        return _use(self._models[request["model"]], request["verb"], request.get("arguments"), rows, progress)


def _new_model(learner: str, options: dict[str, Any], columns: list[Any], target: int) -> Model:
    header = Header(columns, target)
    if learner in ("IDSVMR", "OBSVM"):
        return Machine(learner, header, options)
    from idsvmr.weka.baselines import (
        Artmap,
        BatchSVR,
    )  # only these need scikit-learn, which is slow to import

    return (BatchSVR if learner == "BatchSVR" else Artmap)(learner, header, options)


def _open(model: Model, rows: bytes, snapshot: bytes, progress: Progress) -> Frame:
    if snapshot:
        model.restore(snapshot)
        return Frame()
    model.build(model.header.rows(rows), progress)
    return Frame(snapshot=model.snapshot())


def _use(model: Model, verb: str, arguments: Any, rows: bytes, progress: Progress) -> Frame:
    match verb, model:
        case "predict", _:
            return _numbers(model.predict(model.header.rows(rows), progress))
        case "summary", _:
            return Frame(text=model.summary())
        case "measure", _:
            return _numbers(model.measures().get(arguments[0], np.nan))
        case "snapshot", _:
            return Frame(snapshot=model.snapshot())
        case "ids", Machine():
            return _numbers(model.ids())
        case "add", Machine():
            model.add(model.header.rows(rows), progress)
        case "forget", Machine():
            model.forget(arguments, progress)
        case "retune", Machine():
            model.retune(arguments[0], progress)
        case "export", Machine():
            model.export(arguments[0])
        case _:
            raise ValueError(f"{verb!r} is not a request that this Python knows; run idsvmr weka install")
    return Frame()


def _numbers(values: ArrayLike) -> Frame:
    return Frame(numbers=np.asarray(values, "<f8").tobytes())
