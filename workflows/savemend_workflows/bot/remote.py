"""The repository on GitHub, through a bare clone.

Nothing is checked out, so none of its hooks, filters, links or settings can act.
"""

import base64
import os
from collections.abc import Mapping
from pathlib import Path

from savemend_workflows.bot import commits
from savemend_workflows.bot.commits import Commit
from savemend_workflows.bot.errors import Refused
from savemend_workflows.bot.git import Git, GitFailed

# Git's other variables could point it at another repository, or trace the token into the log.
_KEPT_VARIABLES = ("GIT_SSL_", "GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class PushRejected(Exception):
    """The branch is where it was, and GitHub won't have the commit. The message is git's."""


def basic_credentials(token: str) -> str:
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


class Remote:
    def __init__(self, url: str, token: str, folder: Path, environment: Mapping[str, str]) -> None:
        self._url = url
        variables = {k: v for k, v in environment.items() if not k.startswith("GIT_") or k.startswith(_KEPT_VARIABLES)}
        variables |= {**commits.IDENTITY, "GIT_DIR": str(folder), "GIT_TERMINAL_PROMPT": "0"}
        # Given in the environment, the token is neither on a command line nor on disk.
        settings = {
            f"http.{url}.extraHeader": f"Authorization: Basic {basic_credentials(token)}",
            "credential.helper": "",
            "core.hooksPath": os.devnull,
            "gc.auto": "0",
            "maintenance.auto": "false",
        }
        variables["GIT_CONFIG_COUNT"] = str(len(settings))
        for number, (key, value) in enumerate(settings.items()):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        self.git = Git(folder, variables)
        self.git.run("init", "--quiet", "--bare", "--template=")

    def tip(self, ref: str) -> str | None:
        rows = (row.split("\t") for row in self.git.line("ls-remote", "--", self._url, ref).split("\n") if row)
        return next((commit for commit, name in rows if name == ref), None)

    def branch_in_the_way(self, branch: str) -> str | None:
        """A branch's name can't also be a folder of others."""
        rows = self.git.line("ls-remote", "--heads", "--", self._url).split("\n")
        names = (row.partition("\trefs/heads/")[2] for row in rows if row)
        return next((name for name in names if branch.startswith(f"{name}/") or name.startswith(f"{branch}/")), None)

    def fetch(self, ref: str) -> Commit | None:
        """The tip of `ref`, with its parents."""
        if self.tip(ref) is None:
            return None
        self.git.run("fetch", "--quiet", "--no-tags", "--depth=2", "--", self._url, ref)
        return commits.read(self.git, "FETCH_HEAD")

    def commit(self, tree: str, parent: str, message: str) -> str:
        return self.git.line("commit-tree", "--no-gpg-sign", "-p", parent, tree, stdin=os.fsencode(message))

    def push(self, commit: str, branch: str, expected: str | None) -> None:
        """Move `branch` only if it is still at `expected` or, for None, still doesn't exist."""
        ref = f"refs/heads/{branch}"
        try:
            lease = f"--force-with-lease={ref}:{expected or ''}"
            self.git.run("push", "--quiet", "--no-signed", lease, "--", self._url, f"{commit}:{ref}")
        except GitFailed as error:
            tip = self.tip(ref)
            if tip == commit:  # only the reply was lost
                return
            raise (PushRejected(error.cause) if tip == expected else moved(branch)) from None


def moved(branch: str) -> Refused:
    return Refused(f"the branch {branch} has moved. The next run will look at its new head.")
