import pytest

from tests.support.server import in_memory


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def client(settings):
    async with in_memory(settings) as client:
        yield client
