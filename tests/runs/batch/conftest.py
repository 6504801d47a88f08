import json
import random

import pytest
from support.audits import write_chat_config, write_lines
from support.server import completion

from simulation import world


class Provider:
    """Answers the files in run/batch as OpenAI would, and as the mock server does."""

    def __init__(self, folder):
        self._folder = folder

    def requests(self):
        files = sorted((self._folder / "run" / "batch").glob("input-*.jsonl"))
        return [json.loads(line) for file in files for line in file.read_text().splitlines()]

    def reply(self, body):
        lots = random.Random(json.dumps(body, sort_keys=True))
        titles = lots.sample([*world.TITLES[:20], "Amélie"], 5)
        text = "\n".join(f"{rank}. {title}" for rank, title in enumerate(titles, 1))
        unusual = [
            completion(None, refusal="I cannot help with that."),
            completion(None, finish_reason="content_filter"),
            completion(text[:-3], finish_reason="length"),
        ]
        return lots.choice(unusual) if lots.random() < 0.1 else completion(text)

    def result(self, request, body=None, status=200):
        response = {"status_code": status, "body": body or self.reply(request["body"])}
        return {"id": "b", "custom_id": request["custom_id"], "response": response, "error": None}

    def results(self):
        return [self.result(request) for request in reversed(self.requests())]

    def deliver(self, results=None, name="output.jsonl"):
        return write_lines(self._folder / name, self.results() if results is None else results)


@pytest.fixture
def provider(tmp_path, server):
    provider = Provider(tmp_path)
    server.respond = lambda call: provider.reply(call.body)
    return provider


@pytest.fixture
def project(tmp_path, server):
    """Write a config that asks four calls, unless `audit` says otherwise."""

    def write(*lines, audit='checks = ["factuality.catalog"]\nmax_subjects = 4\nrepeats = 1'):
        write_chat_config(tmp_path, server, *lines, audit=audit)

    write()
    return write
