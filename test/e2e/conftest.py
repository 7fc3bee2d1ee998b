import pytest

pytest.register_assert_rewrite("checks")


@pytest.fixture(autouse=True)
def _work_in_a_scratch_directory(tmp_path, monkeypatch):
    """Tests name their files by relative paths, so a failure leaves them together in tmp_path."""
    monkeypatch.chdir(tmp_path)
