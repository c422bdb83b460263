"""What the property tests share."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def seeded(examples):
    """The same examples on every run. `BALM_EXAMPLES=20` makes them twenty times as many."""
    return settings(
        max_examples=examples * int(os.environ.get("BALM_EXAMPLES", 1)),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
    )


@st.composite
def damaged(draw, content):
    """`content` with a stretch of it, which may be empty or reach its end, replaced by a few other bytes."""
    start = draw(st.integers(0, len(content)))
    end = start + draw(st.sampled_from([0, 1, 7, len(content)]))
    noise = st.binary(max_size=3) | st.sampled_from([b'"', b"\n", b"\r", b"\t", b",", b"{", b"<", b"9"])
    return content[:start] + draw(noise) + content[end:]
