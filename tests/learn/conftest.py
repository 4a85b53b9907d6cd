import pytest

from sqltree.learn.matrix import table


@pytest.fixture
def few_bins(monkeypatch, tune):
    """Sends even small tables through the histograms, with so few bins that the bounds have work to do."""

    def force(n_bins):
        monkeypatch.setattr(table, "bin_count", lambda *_: n_bins)
        # Deeper levels take several statements.
        tune(histogram_rows=0, rows_per_bin=1, subtract_rows_per_bin=1, cells=12 * n_bins)

    return force


@pytest.fixture(params=["sorted", "binned"])
def either_search(request, few_bins):
    if request.param == "binned":
        few_bins(2)
