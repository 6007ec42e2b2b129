"""A GitHub for one repository, on the loopback interface: git's own HTTP backend, and the REST API's rules."""

import base64
import itertools
import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

REPOSITORY = "OWNER/models"
FORK = "CONTRIBUTOR/models"
TOKEN = "token-of-the-workflow"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
PERSON = {"login": "CONTRIBUTOR", "type": "User"}
_API = "/api/v3"
_FORBIDDEN = "Resource not accessible by integration"


class Reply(Exception):
    def __init__(self, status, message, headers=None):
        self.status, self.body, self.headers = status, {"message": message}, headers or {}


def _invalid(reason):
    reply = Reply(422, "Validation Failed")
    reply.body["errors"] = [{"code": "custom", "message": reason}]
    return reply


def _require_body(fields):
    if not fields.get("body") or len(fields["body"]) > 65536:
        raise _invalid("body is missing, or too long (maximum is 65536 characters)")


class GitHub:
    def __init__(self, folder):
        self.folder, self.bare = folder, folder / f"{REPOSITORY}.git"
        self.bare.mkdir(parents=True)
        self.git("init", "--bare", "--template=", "--initial-branch=main")
        self.pulls, self.comments, self.reviews, self.review_comments = [], [], [], []
        self.requests = []  # (method, path)
        self.lost_replies = []  # a POST to such a path is carried out, and answered with 502
        self.can_write, self.user, self.hidden_diffs = True, BOT, set()
        self._interruptions, self._ids = [], itertools.count(1)
        self._server = HTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = self.url + _API
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def git(self, *arguments):
        result = subprocess.run(["git", *arguments], cwd=self.bare, check=True, capture_output=True)
        return result.stdout.decode(errors="replace")

    def tip(self, branch):
        return self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}").strip() or None

    def read(self, branch, name):
        return self.git("show", f"{branch}:{name}")

    @property
    def writes(self):
        return [request for request in self.requests if request[0] != "GET" and "upload-pack" not in request[1]]

    def before(self, method, pattern, action, times=1):
        """Run `action`, or answer with it if it is a `Reply`, when the next such request comes."""
        self._interruptions += [(method, pattern, action)] * times

    def open_pull(self, branch, origin=REPOSITORY, base="main", body=None):
        pull = {"number": len(self.pulls) + 1, "state": "open", "body": body, "merged_at": None}
        pull["head"] = {"ref": branch, "repo": {"full_name": origin}, "label": f"{origin.split('/')[0]}:{branch}"}
        pull["base"] = {"ref": base, "repo": {"default_branch": "main"}}
        self.pulls.append(pull)
        return pull

    def add_comment(self, body, user=PERSON, number=1):
        self.comments.append({"id": next(self._ids), "body": body, "user": user, "number": number})
        return self.comments[-1]

    def add_review_comment(self, fields, user=PERSON):
        self.review_comments.append({**fields, "id": next(self._ids), "user": user})

    def head_of(self, pull):
        if pull["head"]["repo"]["full_name"] == REPOSITORY:
            return self.tip(pull["head"]["ref"])
        return self.git("rev-parse", f"refs/pull/{pull['number']}/head").strip()

    def answer(self, method, target, headers, body):
        url = urlsplit(target)
        self.requests.append((method, url.path))
        try:
            for interruption in self._interruptions:
                if interruption[0] == method and re.search(interruption[1], target):
                    self._interruptions.remove(interruption)
                    if isinstance(interruption[2], Reply):
                        raise interruption[2]
                    interruption[2]()
                    break
            if not url.path.startswith(_API):
                return self._git_backend(method, url, headers, body)
            query = dict(parse_qsl(url.query))
            result, extra = self._api(method, url.path.removeprefix(_API), query, headers, body), {}
            if lost := next((each for each in self.lost_replies if method == "POST" and each in target), None):
                self.lost_replies.remove(lost)
                raise Reply(502, "Bad gateway")
            if isinstance(result, list):
                size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
                if len(result) > size * page:
                    extra["Link"] = f'<{self.url}{url.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
                result = result[size * (page - 1) : size * page]
            return (
                {"POST": 201, "DELETE": 204}.get(method, 200),
                extra,
                json.dumps(result).encode() * (result is not None),
            )
        except Reply as reply:
            return reply.status, reply.headers, json.dumps(reply.body).encode()

    def _git_backend(self, method, url, headers, body):
        credentials = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if headers.get("Authorization") != f"Basic {credentials}":
            raise Reply(401, "Invalid username or token")
        if "receive-pack" in url.path + url.query and not self.can_write:
            raise Reply(403, "Write access to repository not granted")
        variables = {
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "bot",
            "REQUEST_METHOD": method,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], env=os.environ | variables, input=body, capture_output=True)
        head, _, content = output.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(fields.pop("Status", "200")[:3]), fields, content

    def _api(self, method, path, query, headers, body):
        if not headers.get("User-Agent") or headers.get("X-GitHub-Api-Version") != "2022-11-28":
            raise Reply(400, "Send User-Agent, and a supported X-GitHub-Api-Version")
        if headers.get("Authorization") not in (f"token {TOKEN}", f"Bearer {TOKEN}"):
            raise Reply(401, "Bad credentials")
        if path == "/user" and self.user is not BOT:
            return self.user
        if path == "/user" or (method != "GET" and not self.can_write):
            raise Reply(403, _FORBIDDEN)
        fields = json.loads(body or "{}")
        match method, [int(p) if p.isdigit() else p for p in path.removeprefix(f"/repos/{REPOSITORY}/").split("/")]:
            case "GET", ["pulls"]:
                return self._list_pulls(query)
            case "POST", ["pulls"]:
                return self._create_pull(fields)
            case "GET", ["pulls", int(number)]:
                return self._shown(self.pulls[number - 1])
            case "PATCH", ["pulls", int(number)]:
                _require_body(fields)
                self.pulls[number - 1].update(fields)
                return self._shown(self.pulls[number - 1])
            case "GET", ["pulls", int(number), "files"]:
                return self._files(self.pulls[number - 1])
            case "GET", ["pulls", int(), "comments"]:
                return self.review_comments
            case "POST", ["pulls", int(number), "reviews"]:
                return self._create_review(self.pulls[number - 1], fields)
            case "GET", ["issues", int(number), "comments"]:
                return [comment for comment in self.comments if comment["number"] == number]
            case "POST", ["issues", int(number), "comments"]:
                _require_body(fields)
                return self.add_comment(fields["body"], self.user, number)
            case "PATCH" | "DELETE", [kind, "comments", int(wanted)]:
                comments = self.comments if kind == "issues" else self.review_comments
                for comment in (comment for comment in comments if comment["id"] == wanted):
                    if method == "DELETE":
                        return comments.remove(comment)
                    _require_body(fields)
                    comment.update(fields)
                    return comment
        raise Reply(404, "Not Found")

    def _shown(self, pull):
        if pull["state"] == "open" or "sha" not in pull["head"]:
            pull["head"]["sha"] = self.head_of(pull)
        return pull

    def _list_pulls(self, query):
        return [
            self._shown(pull)
            for pull in reversed(self.pulls)
            if query.get("state", "open") in ("all", pull["state"])
            and query.get("head", pull["head"]["label"]) == pull["head"]["label"]
            and query.get("base", pull["base"]["ref"]) == pull["base"]["ref"]
        ]

    def _create_pull(self, fields):
        _require_body(fields)
        if not fields["title"] or not self.git("rev-list", f"{fields['base']}..{fields['head']}"):
            raise _invalid("No title, or no commits between the branches")
        if self._list_pulls({"head": f"OWNER:{fields['head']}", "base": fields["base"]}):
            raise _invalid("A pull request already exists")
        return self.open_pull(fields["head"], base=fields["base"], body=fields["body"])

    def _files(self, pull):
        diff = self.git("diff", f"{pull['base']['ref']}...{self.head_of(pull)}")
        files = [re.search(r"\+\+\+ b/(.*?)\t?\n(.*)", part, re.DOTALL) for part in diff.split("diff --git ")[1:]]
        return [{"filename": f[1]} | ({} if f[1] in self.hidden_diffs else {"patch": f[2]}) for f in files if f]

    def _create_review(self, pull, fields):
        _require_body(fields)
        if fields["commit_id"] != self.head_of(pull) or fields.get("event") != "COMMENT":
            raise _invalid("The commit is not the head, or the review would stay pending")
        diffs = {file["filename"]: file.get("patch", "") for file in self._files(pull)}
        for comment in fields["comments"]:
            _require_body(comment)
            first, last = comment.get("start_line", comment["line"]), comment["line"]
            if "start_line" in comment and (first >= last or comment.get("start_side") != "RIGHT"):
                raise _invalid("start_line must precede the end line")
            if comment["side"] != "RIGHT" or not any(
                {first, last} <= hunk for hunk in _hunks(diffs.get(comment["path"], ""))
            ):
                raise _invalid("Line must be part of the diff, and start_line of the same hunk")
        for comment in fields["comments"]:
            self.add_review_comment(comment, self.user)
        self.reviews.append(fields)
        return {"id": next(self._ids)}


def _hunks(diff):
    """The new file's lines in each hunk, counted one by one."""
    for hunk in ("\n" + diff).split("\n@@ ")[1:]:
        header, *rows = hunk.split("\n")
        first = int(re.search(r"\+(\d+)", header)[1])
        yield set(range(first, first + sum(row.startswith((" ", "+")) for row in rows)))


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, content = self.server.github.answer(self.command, self.path, self.headers, body)
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = _handle

    def log_message(self, *arguments):
        pass
