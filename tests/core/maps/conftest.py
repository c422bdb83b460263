import pytest

from balm_core.maps.charting import chart
from balm_core.maps.records import Request
from balm_core.samples import samples
from tests import toys

PAIRS = list(zip(*(samples(code, "learn")[::30] for code in ("de", "en")), strict=True))


def mapped(model, *corpus, **request):
    steps = chart(model, Request(tuple(map(str, corpus)), **request))
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


@pytest.fixture(scope="session")
def atlas(starter, tmp_path_factory):
    return mapped(starter, toys.corpus(tmp_path_factory.mktemp("maps") / "pairs.tsv", PAIRS, ("de", "en")))
