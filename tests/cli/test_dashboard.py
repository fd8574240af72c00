import os

import httpx2
import pytest

from tests.support.dashboard import running_dashboard
from tests.support.server import started_over_http


def test_the_printed_link_logs_in_until_every_login_is_ended(executable, cli):
    with running_dashboard(executable) as (process, link), httpx2.Client(follow_redirects=True) as browser:
        address = link.partition("/dashboard")[0]
        assert browser.get(address).status_code == 401
        assert "No sessions yet" in browser.get(link).text
        assert browser.get(address).status_code == 200
        assert cli("dashboard", "--log-out").stdout == "Ended 1 login.\n"
        assert browser.get(address).status_code == 401
        taken = cli("dashboard", "--port", address.rpartition(":")[2])
        assert (taken.returncode, "already in use" in taken.stderr) == (1, True)
        if os.name == "posix":
            process.terminate()
            assert process.wait(30) == 0


def test_the_http_server_takes_a_link_and_never_the_agents_token(executable, cli):
    token = "the-token-that-agents-hold"
    with (
        started_over_http(executable, {"VIBE_CHECK_TOKEN": token}) as (_, address),
        httpx2.Client(base_url=address, follow_redirects=True) as browser,
    ):
        for headers in ({"authorization": f"Bearer {token}"}, {"cookie": f"vibe_check_login={token}"}):
            assert browser.get("/dashboard/", headers=headers).status_code == 401
        assert browser.get("/dashboard/login", params={"code": token}).status_code == 401
        link = cli("dashboard", "--url", f"{address}/mcp").stdout.strip()
        assert "No sessions yet" in browser.get(link).text
        assert browser.get("/dashboard/held").status_code == 404
        assert browser.get("/dashboard/", headers={"host": "example.com"}).status_code == 403
        elsewhere = browser.get("/dashboard/", headers={"origin": "http://localhost:3000"})
        assert elsewhere.status_code == 403
        assert "access-control-allow-origin" not in elsewhere.headers


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--url", "example.com"], "give an address such as"),
        (["--url", "http://host:port"], "give an address such as"),
        (["--url", "http://host", "--port", "1"], "only one of"),
    ],
)
def test_bad_usage_names_its_cause(cli, args, cause):
    done = cli("dashboard", *args)
    assert (done.returncode, cause in done.stderr) == (2, True)
