"""One pull request, octo/app#42, in the layouts that people save it in."""

import json

from pullbook.read.files import read_bytes

FACTS = {
    "repo": "octo/app",
    "number": 42,
    "title": "Cache the index",
    "state": "merged",
    "author": "mona",
    "merged_by": "hubot",
    "base": "main",
    "head": "feat/cache",
    "commits": 3,
    "commit": "1a2b3c4",
    "merged_at": "2026-03-02",
    "created_at": "2026-02-27",
    "labels": ("bug", "perf"),
    "reviewers": ("hubot",),
    "body": "Searches were slow.",
}

COPIED = """\
Skip to content
Navigation Menu
octo
app
Type / to search
Code
Issues
Pull requests
Insights
Cache the index #42
 Merged
hubot merged 3 commits into octo:main from mona:feat/cache on Mar 2, 2026
+14 −3
 Conversation 2
 Commits 3
 Files changed 1
Conversation
@mona
Contributor
mona commented on Feb 27, 2026
Searches were slow.

@mona mona added 3 commits on Feb 27, 2026
@hubot hubot merged commit 1a2b3c4 into octo:main on Mar 2, 2026
Reviewers
@hubot
hubot
Assignees
No one assigned
Labels
bug
perf
Projects
None yet
2 participants
"""

NODE_PER_LINE = (
    "Skip to content|CI/CD|Search|/|Sign in|Reload|to refresh your session.|octo|/|app|Public|Code|Issues|"
    "Insights|Cache the index|- #|42|#|42|Merged|hubot|merged 3 commits into|octo:main|octo/app:main|from|"
    "mona:feat/cache|mona/app:feat/cache|Copy head branch name to clipboard|Mar 2, 2026|Conversation|Commits|"
    "3|(|3|)|Checks|Files changed|Merged|Cache the index|#|42|hubot|merged 3 commits into|octo:main|"
    "octo/app:main|from|mona:feat/cache|Conversation|mona|commented|Feb 27, 2026|•|edited|Copy link|"
    "Contributor|Searches were slow.|Sorry, something went wrong.|hubot|merged commit|1a2b3c4|into|octo|:|"
    "main|Mar 2, 2026|Reviewers|hubot|hubot approved these changes|Assignees|No one assigned|Labels|bug|"
    "Something isn't working|perf|Projects|None yet|2 participants|"
).replace("|", "\n")

RUN_TOGETHER = """\
Skip to content
octo / app Public
  • Code
  • Insights

Cache the index - #42

#42
Merged
hubot merged 3 commits into
octo:mainocto/app:mainfrom
mona:feat/cachemona/app:feat/cacheCopy head branch name to clipboard
Mar 2, 2026
ConversationCommits3 (3)ChecksFiles changed

Conversation

@mona mona commented Feb 27, 2026
Copy link
Contributor

Searches were slow.

All reactions
@hubot hubot merged commit 1a2b3c4 into octo:main Mar 2, 2026
Reviewers
@hubot hubot hubot approved these changes
Assignees
Labels
bug Something isn't working perf
Projects
2 participants
"""

CLIPPED = """\
---
title: 'Cache the index by mona · Pull Request #42 · octo/app
  · GitHub'
author: A Clipper
date: 2026-09-09
tags: [inbox]
---
[Skip to content](#start-of-content)

# Cache the index \\#42

Merged

[Hu Bot (hubot)](/hubot)merged 3 commits into
[octo:main](/octo/app/tree/main "octo/app:main")from [mona:feat/cache](/mona/app/tree/feat/cache)

## Conversation

[![@mona](https://example.com/a.png)](/mona)

### **[mona](/mona)** commented [Feb 27, 2026](#issue-1)

|  |
| --- |
| Searches were slow. |

[hubot](/hubot) merged commit [`1a2b3c4`](/octo/app/commit/1a2b3c4)
into main[on Mar 1, 2026Mar 2, 2026](#event-1)

### Reviewers

[hubot](/hubot)

### Assignees

### Labels

[bug](/octo/app/labels/bug)[perf](/octo/app/labels/perf) Makes things faster

### Projects

### 2 participants
"""

TEXTS = {"copied": COPIED, "node per line": NODE_PER_LINE, "run together": RUN_TOGETHER, "clipped": CLIPPED}

CLASSIC_HEADER = """
<h1><bdi class="js-issue-title">Cache the index</bdi> <span>#42</span></h1>
<div class="gh-header-meta"><span class="State">Merged</span>
  <a class="author" href="/hubot">hubot</a> merged 3 commits into
  <span class="commit-ref" title="octo/app:main"><span>octo</span>:<span>main</span></span> from
  <span class="commit-ref" title="mona/app:feat/cache"><span>mona</span>:<span>feat/cache</span></span>
  <relative-time datetime="2026-03-02T23:30:00Z">Mar 3, 2026</relative-time></div>
"""

REACT_HEADER = """
<h1 class="prc-PageHeader-Title-x"><span class="markdown-title">Cache the index</span></h1>
<div class="prc-PageHeader-Description-x"><span class="prc-StateLabel-x">Merged</span>
  <a href="/hubot">hubot</a> <!-- -->merged 3 commits into<div>
  <a class="prc-BranchName-x" href="/octo/app/tree/main">octo:main</a><span>octo/app:main</span>from
  <a class="prc-BranchName-x" href="/mona/app/tree/feat/cache">mona:feat/cache</a></div>
  <relative-time>Mar 2, 2026</relative-time></div>
"""


def html_page(
    header=CLASSIC_HEADER,
    body="<p>Searches were slow.</p>",
    head="",
    title="Cache the index by mona · Pull Request #42 · octo/app · GitHub",
    labels=("bug", "perf"),
):
    links = "".join(f'<a data-name="{name}">{name}</a><tool-tip>About it</tool-tip>' for name in labels)
    return f"""<!DOCTYPE html>
<html><head><title>{title}</title>{head}</head><body><main>{header}
<div id="issue-9"><div class="timeline-comment-header"><a class="author" href="/mona">mona</a> commented
  <relative-time datetime="2026-02-27T09:00:00+01:00"></relative-time></div>
  <div class="comment-body">{body}</div></div>
<div class="TimelineItem-body"><a>Another one #7</a><span class="State">Closed</span></div>
<div class="TimelineItem-body"><a class="author">hubot</a> merged commit
  <a href="/octo/app/commit/1a2b3c4d5e"><code>1a2b3c4</code></a> into <span>main</span>
  <relative-time datetime="2026-03-02T23:30:00Z">Mar 2, 2026</relative-time><div>2 checks passed</div></div>
<div class="discussion-sidebar-item"><h3>Reviewers</h3><a class="assignee" href="/hubot">hubot</a></div>
<div class="discussion-sidebar-item"><h3>Labels</h3><div class="js-issue-labels">{links}</div></div>
</main></body></html>
"""


def read(content, path="saved"):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    return read_bytes(content if isinstance(content, bytes) else content.encode(), path)


def only(content):
    reading = read(content)
    assert reading.problem is None
    (record,) = reading.records
    return record


def facts(record, names):
    return {name: getattr(record, name) for name in names}


def assert_facts(content, **expected):
    assert facts(only(content), expected) == expected
