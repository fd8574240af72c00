"""A server of books and notes that keeps state, with a thread for each call. Healthy until given faults.

python notes_server.py JOURNAL [FAULT...]. The user's own book 1 and note 1 are there from the start.
"""

import itertools
import json
import sys
import threading
import time
from contextlib import nullcontext
from pathlib import Path

JOURNAL, *FAULTS = sys.argv[1:]
BOOKS, NOTES = {1: {"id": 1, "title": "Diary"}}, {1: {"id": 1, "text": "Dear diary", "book_id": 1}}
IDS = {"book": itertools.count(2), "note": itertools.count(2)}
SHARED = {}
STORE, OUTPUT, BUSY = threading.Lock(), threading.Lock(), threading.Lock()
WINDOW = 0.05
"""Seconds for which a faulty handler lies open to another."""


def create_book(title: str):
    key = next(IDS["book"])
    BOOKS[key] = {"id": key, "title": title}
    return "Created." if "silent" in FAULTS else {"id": key}


def create_note(book_id: int, text: str):
    book, key = BOOKS[book_id], next(IDS["note"])
    with nullcontext() if "no-lock" in FAULTS else STORE:
        notes = NOTES | {key: {"id": key, "text": text, "book_id": book["id"]}}
        time.sleep(WINDOW * ("no-lock" in FAULTS))
        NOTES.clear()
        NOTES.update(notes)
    return f"Saved the note (ID: {key})"


def list_books():
    if "one-at-a-time" in FAULTS:
        if not BUSY.acquire(blocking=False):
            raise LookupError("the store is busy")
        time.sleep(WINDOW)
        BUSY.release()
    return {"books": list(BOOKS.values())}


def list_notes():
    notes = list(NOTES.values())
    return {"notes": notes[:5] if "paged" in FAULTS else notes}


def get_note(id: int):
    if "shared-variable" in FAULTS:
        SHARED["id"] = id
        time.sleep(WINDOW)
        id = SHARED["id"]
    return NOTES[id]


def delete_note(id: int):
    if "soft-delete" in FAULTS:
        NOTES[id]["deleted"] = True
    elif "keeps" not in FAULTS:
        del NOTES[id]
    return "Deleted."


def delete_book(book_id: int):
    del BOOKS[book_id]
    for key in [key for key, note in NOTES.items() if note["book_id"] == book_id and "orphans" not in FAULTS]:
        del NOTES[key]
    return "Deleted."


def delete_account(id: int):
    raise LookupError(id)


TOOLS = (delete_book, delete_note, delete_account, get_note, list_notes, list_books, create_note, create_book)


def listed(tool):
    types = {
        name: {"type": {int: "integer", str: "string"}[kind]} for name, kind in tool.__annotations__.items()
    }
    return {
        "name": tool.__name__,
        "description": f"Does {tool.__name__}.",
        "inputSchema": {"type": "object", "properties": types, "required": list(types)},
        "annotations": {"readOnlyHint": tool.__name__.startswith(("get", "list"))},
    }


def call(name, arguments):
    with OUTPUT, Path(JOURNAL).open("a", encoding="utf-8") as journal:
        journal.write(json.dumps({"tool": name, "arguments": arguments}) + "\n")
    try:
        answer, failed = globals()[name](**arguments), False
    except LookupError as error:
        answer, failed = f"Refused: {error}", True
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def respond(message):
    info = {"name": "notes", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}
    result = {"initialize": hello, "tools/list": {"tools": list(map(listed, TOOLS))}}.get(message["method"])
    if message["method"] == "tools/call":
        result = call(**message["params"])
    body = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
    with OUTPUT:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}), flush=True)


for request in map(json.loads, sys.stdin):
    if "id" in request:
        threading.Thread(target=respond, args=(request,)).start()
