import pytest

from idsvmr.io.reading import read_table


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def save(content, name="data"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    """Read text or bytes as a file."""
    return lambda content, **options: read_table(saved(content), **options)
