"""How many tools give a real answer, with write tools allowed and no arguments written.

    python -m tests.support.isolation python -m benchmarks.audit_answers [--program PATH] [SERVER...]

The servers need no backend, and `make downloads` installs them. `--program` measures another release.
"""

import argparse

from benchmarks.audit_live import PROGRAMS, run_on

SERVERS = ("excel", "word", "powerpoint", "git", "sqlite")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("servers", nargs="*", metavar="SERVER", default=SERVERS, help=", ".join(SERVERS))
    parser.add_argument("--program", default=PROGRAMS["ours"][0])
    arguments = parser.parse_args()
    print("| Server | Tools with a real answer |\n|---|---|")
    everything = []
    for server in arguments.servers:
        _, report = run_on(server, [arguments.program, "audit", "--include-destructive"])
        answers = [bool(tool["answered"]) for tool in report["tools"]]
        everything += answers
        print(f"| {server} | {sum(answers)} of {len(answers)} |", flush=True)
    print(f"| All | {sum(everything)} of {len(everything)} ({sum(everything) / len(everything):.0%}) |")


if __name__ == "__main__":
    main()
