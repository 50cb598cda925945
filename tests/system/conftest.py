"""One private Tor network for a whole run."""

from collections.abc import Iterator

import pytest

from harness.tor import TorNetwork


@pytest.fixture(scope="session")
def network(tmp_path_factory: pytest.TempPathFactory) -> Iterator[TorNetwork]:
    with TorNetwork(tmp_path_factory.mktemp("tor")) as started:
        yield started
