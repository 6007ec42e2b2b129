"""A repository's two jobs, as GitHub Actions would start them."""

import json
import re

from bot.github_server import FORK, REPOSITORY, TOKEN
from workspace import Workspace


class Actions:
    """`project` is both the author's clone and the first job's checkout. The second job has an empty folder."""

    def __init__(self, project, github, monkeypatch):
        self.project, self.github, self._monkeypatch = project, github, monkeypatch
        self.temp = project.root.parent / "temp"
        self.artifact, self.summary = self.temp / "savemend-artifact", self.temp / "summary.md"
        self.publisher = Workspace(self.temp / "publisher")
        self._set(SERVER_URL=github.url, API_URL=github.api_url, REPOSITORY=REPOSITORY, RUN_ID="7")
        self._set(STEP_SUMMARY=self.summary, EVENT_PATH=self.temp / "event.json")
        project.git("init", "--template=", "--initial-branch=main")
        self._target = "refs/heads/main"
        self.push({})

    @property
    def head(self):
        return self.project.git("rev-parse", "HEAD").decode().strip()

    def push(self, files):
        for name, content in files.items():
            self.project.write(name, content)
        self.project.git("add", "--all")
        self.project.git("commit", "--allow-empty", "-m", "Work")
        self.force_push()

    def force_push(self):
        self.project.git("push", "--force", self.github.bare, f"HEAD:{self._target}")

    def switch_to(self, branch):
        self._target = f"refs/heads/{branch}"
        self.project.git("fetch", self.github.bare, self._target)
        self.project.git("checkout", "--force", "--detach", "FETCH_HEAD")

    def open_pull_request(self, files, *, from_fork=False):
        self.pull = self.github.open_pull("feature", FORK if from_fork else REPOSITORY)
        self._target = f"refs/pull/{self.pull['number']}/head" if from_fork else "refs/heads/feature"
        self.push(files)
        self.on_pull_request()

    def on_pull_request(self):
        self.on("pull_request", {"number": self.pull["number"], "head": self.pull["head"] | {"sha": self.head}})

    def on_workflow_run(self, cause="pull_request", branch="feature", origin=FORK):
        run = {"id": 5, "event": cause, "head_sha": self.head, "head_branch": branch}
        self.on("workflow_run", run | {"head_repository": {"full_name": origin}})

    def on_schedule(self, branch="main"):
        self.on("schedule")
        self._set(REF=f"refs/heads/{branch}", SHA=self.head)

    def on(self, name, payload=None):
        self._set(EVENT_NAME=name)
        (self.temp / "event.json").write_text(json.dumps({name: payload}))

    def prepare(self, *arguments, cwd="."):
        return self.project.run("bot", "prepare", "--artifact", str(self.artifact), *arguments, cwd=cwd)

    def publish(self, mode="commit", token=TOKEN):
        self.summary.write_text("")
        self.github.requests.clear()
        with self._monkeypatch.context() as scoped:
            scoped.setenv("GITHUB_TOKEN", token)
            result = self.publisher.run("bot", "publish", "--artifact", str(self.artifact), "--mode", mode)
        assert TOKEN not in result.output + self.summary.read_text()
        return result

    def run(self, mode="commit", *arguments):
        prepared = self.prepare(*arguments)
        assert prepared.exit_code == 0, prepared.output
        return self.publish(mode)

    @property
    def manifest(self):
        return json.loads((self.artifact / "savemend.json").read_text())

    def edit_manifest(self, edit):
        manifest = self.manifest
        edit(manifest)
        (self.artifact / "savemend.json").write_text(json.dumps(manifest))

    @property
    def comment(self):
        [comment] = [comment for comment in self.github.comments if comment["user"] is self.github.user]
        return comment["body"]

    def with_suggestions(self, name):
        """A file as it would be with every suggestion on it accepted."""
        lines = self.project.read(name).splitlines(keepends=True)
        for comment in sorted(self.github.review_comments, key=lambda comment: -comment["line"]):
            if comment["path"] == name:
                new = re.search(r"^(`{3,})suggestion\n(.*)^\1\Z", comment["body"], re.DOTALL | re.MULTILINE)[2]
                lines[comment.get("start_line", comment["line"]) - 1 : comment["line"]] = [new]
        return "".join(lines)

    def _set(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(f"GITHUB_{name}", str(value))


def notebook(code):
    cell = {"cell_type": "code", "source": code.splitlines(keepends=True), "metadata": {}, "outputs": []}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1) + "\n"
