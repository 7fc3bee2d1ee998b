import pytest

pytest.register_assert_rewrite("checks")


def pytest_addoption(parser):
    parser.addoption("--graphs", type=int, default=40, help="how many random graphs to test")
    parser.addoption("--first-seed", type=int, default=0, help="the first random graph's seed")


@pytest.fixture(autouse=True)
def _work_in_a_scratch_directory(tmp_path, monkeypatch):
    """Tests name their files by relative paths, so a failure leaves them together in tmp_path."""
    monkeypatch.chdir(tmp_path)
