import pytest

from tests.support.isolation import NODE_BIN, NPM_ROOT, is_isolated


@pytest.fixture(autouse=True)
def downloads_without_a_network():
    if not is_isolated():
        pytest.fail("other people's programs run only in a loopback-only namespace: use `make test-all`")
    if not (NODE_BIN / "node").exists() or not (NPM_ROOT / "node_modules").exists():
        pytest.fail("the pinned clients are not installed: run `make downloads`")
