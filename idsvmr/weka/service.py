"""The models that a worker holds, and what each of Weka's requests does to them."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from idsvmr.base import Progress
from idsvmr.weka.header import Header
from idsvmr.weka.model import WekaModel
from idsvmr.weka.options import in_weka_terms
from idsvmr.weka.protocol import FrameKind, WireFrame
from idsvmr.weka.summaries import Summary
from idsvmr.weka.svm import IncrementalModel


class Service:
    def __init__(self) -> None:
        self._models: dict[int, WekaModel] = {}

    def answer(self, frame: WireFrame, progress: Progress) -> WireFrame:
        request = json.loads(frame.text)
        for number in request["free"]:
            self._models.pop(number, None)
        number, recipe = request["model"], request.get("recipe")
        options = recipe["options"] if recipe else self._models[number].options
        try:
            if request["verb"] != "open":
                return _use(self._models[number], request, frame.numbers, progress)
            model = _new_model(**recipe)
            if frame.snapshot:
                model.restore(frame.snapshot)
            else:
                model.build(model.header.rows(frame.numbers), progress)
            self._models[number] = model
            return WireFrame(snapshot=b"" if frame.snapshot else model.snapshot())
        except (ValueError, MemoryError, OSError) as error:
            cause = in_weka_terms(error, options).rstrip(".") or "out of memory"
            return WireFrame(FrameKind.REFUSED, text=f"{cause}.")


def _new_model(learner: str, options: dict[str, Any], columns: list[Any], target: int) -> WekaModel:
    header = Header(columns, target)
    if learner in ("IDSVMR", "OBSVM"):
        return IncrementalModel(learner, header, options)
    from idsvmr.weka.baselines import ArtmapModel, BatchSVR  # they import scikit-learn, which is slow

    return (BatchSVR if learner == "BatchSVR" else ArtmapModel)(learner, header, options)


def _use(model: WekaModel, request: dict[str, Any], rows: bytes, progress: Progress) -> WireFrame:
    verb, arguments = request["verb"], request.get("arguments", [])
    match verb, model:
        case "predict", _:
            return _numbers(model.predict(model.header.rows(rows), progress))
        case "summary", _:
            empty = Summary(f"{model.name}: The model holds no rows to learn from.", {}, ())
            return WireFrame(text=(model.summary() or empty).text(model.options))
        case "measure", _:
            return _numbers(model.measures().get(arguments[0], np.nan))
        case "snapshot", _:
            return WireFrame(snapshot=model.snapshot())
        case "ids", IncrementalModel(model=table_model):
            return _numbers(table_model.ids_)
        case "export", IncrementalModel(model=table_model):
            table_model.save(arguments[0])
        case "add", IncrementalModel():
            model.add(model.header.rows(rows), progress)
        case "forget", IncrementalModel():
            with model.updating(progress) as table_model:
                table_model.forget(np.array(arguments, np.int64))
        case "retune", IncrementalModel():
            with model.updating(progress) as table_model:
                table_model.retune(C=arguments[0])
        case _:
            raise ValueError(f"{verb!r} is not a request that this Python knows; run idsvmr weka install")
    return WireFrame()


def _numbers(values: ArrayLike) -> WireFrame:
    return WireFrame(numbers=np.asarray(values, "<f8").tobytes())
