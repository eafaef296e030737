"""Checks of made code against a made dependency. `# breaks` and `# may` mark what a test expects."""

from textwrap import dedent

from packaging.version import Version

from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.findings import with_findings
from pullbook.progress import silent


def checked(project, old, new, folder, version=None):
    code = UserCode([folder])
    with project.interface() as interface:
        ends = interface.at(old), interface.at(new)
        dependency = DependencyNames("octo/kiln", *ends, version and Version(version), code)
        return with_findings(interface.compare(old, new), interface, dependency, code, silent)


def lines_of(upgrade):
    """Each line that is reported, and whether anything is certain of it."""
    findings = [finding for change in upgrade.report.changes for finding in change.findings]
    certain = {finding.location.start for finding in findings if finding.certain}
    return {(f.location.file, f.location.line, f.location.start in certain) for f in findings}


def write_marked(folder, files):
    """Write some files, or `app.py`, and return the lines that they mark."""
    expected = set()
    for name, text in ({"app.py": files} if isinstance(files, str) else files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text), "utf-8")
        for number, line in enumerate(text.split("\n"), 1):
            if line.endswith(("# breaks", "# may")):
                expected.add((name, number, line.endswith("breaks")))
    return expected
