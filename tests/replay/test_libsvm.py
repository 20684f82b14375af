import pytest

from idsvmr.replay import libsvm
from idsvmr.replay.examples import EXAMPLES


@pytest.mark.parametrize("name", ["sine", "moons"])
@pytest.mark.parametrize("built_in", [libsvm._BUILT_IN, ()])
def test_libsvm_agrees_whether_or_not_it_has_the_kernel(monkeypatch, name, built_in):
    monkeypatch.setattr(libsvm, "_BUILT_IN", built_in)
    assert 0 < libsvm.fit_libsvm(EXAMPLES[name].scene().state, lambda stage, share: None).gap < 1e-4
