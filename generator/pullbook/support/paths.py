"""What a file is for, going by its path in a repository."""

import re
from functools import lru_cache
from typing import Literal, cast

Role = Literal["ci", "tests", "tooling", "docs", "build", "examples", "source"]

# The first that matches wins, so `tests/README.md` belongs to the tests and `docs/Makefile` to the docs.
_ROLE = re.compile(
    r"""(?P<ci>  # .github/workflows/test.yml, ci/run.sh, .travis.yml
          (?:\.(?:github|gitlab|gitea|circleci|buildkite|azure[\w-]*|ci)|ci)/
        | (?:.*/)?(?:\.gitlab-ci|\.travis|\.cirrus|\.?appveyor|\.?azure-pipelines|Jenkinsfile)[^/]*$
      )
      | (?P<tests>  # tests/unit/io.py, io_test.go, io.spec.ts
          (?:.*/)?(?:(?:\w+[_-]|unit)?tests|g?test|testsuite|__tests__|testdata)/ | (?:qa|spec|e2e)/
        | (?:.*/)?(?:test_[^/]+|conftest\.py|[^/]+(?:_test|\.test|\.spec)\.\w+)$
      )
      | (?P<tooling>  # .gitignore, .vscode/tasks.json: for those who work on the project
          \. | (?:.*/)?(?:CODEOWNERS|AGENTS\.md)$
      )
      | (?P<docs>  # docs/conf.py, README, lib/man/open.3
          (?:docs?|[Dd]ocumentation)/ | (?:.*/)?(?:docs|man)/
        | .*\.(?:mdx?|rst|adoc)$ | mkdocs\.ya?ml$
        | (?:.*/)?(?:README|CHANGELOG|CHANGES|NEWS|AUTHORS|CONTRIBUTING)(?:\.txt)?$
      )
      | (?P<build>  # uv.lock, pyproject.toml, src/CMakeLists.txt, docker/Dockerfile
          (?:docker|requirements|3rdparty|third[_-]party|cmake|debian|redhat|suse|rpm|packaging)/
        | [^/]+\.(?:toml|cfg|ini|spec)$ | setup\.py$
        | (?:.*/)?(?:
              [^/]+\.(?:lock|cmake|m4|gradle) | Dockerfile[^/]* | [^/]*requirements[^/]*\.(?:txt|in)
            | pyproject\.toml | MANIFEST\.in | package(?:-lock)?\.json | Cargo\.toml | go\.(?:mod|sum)
            | pom\.xml | CMakeLists\.txt | Makefile(?:\.am)? | configure\.ac
          )$
      )
      | (?P<examples>(?:examples?|samples|tutorials?|notebooks?)/)
    """,
    re.VERBOSE,
)


@lru_cache(maxsize=16384)  # many changes touch the same few files
def role_of(path: str) -> Role:
    """Tell what the file at a path is for. Whatever nothing marks is source."""
    found = _ROLE.match(path)
    return cast("Role", found.lastgroup) if found else "source"
