"""Answer several payloads at once in one hook process, as the resident does.

`python -m tests.support.hook_batch [--disk-full]` reads a JSON list and prints the list of answers.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from vibe_check.hook import channel
from vibe_check.hook.options import hook_settings
from vibe_check.hook.responder import Responder, open_mentor


def main():
    if "--disk-full" in sys.argv:
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    responder = Responder(open_mentor(hook_settings(os.environ["VIBE_CHECK_HOME"])))

    def answer(payload):
        variables, body = channel.relevant_variables(), json.dumps(payload).encode()
        request = channel.Request("", "claude-code", payload["cwd"], time.time(), variables, body)
        return json.loads(channel.unpack_reply(responder.respond(request))[0])

    payloads = json.load(sys.stdin)
    with ThreadPoolExecutor(len(payloads)) as pool:
        print(json.dumps(list(pool.map(answer, payloads))))


if __name__ == "__main__":
    main()
