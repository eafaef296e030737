import shutil
import tempfile
from pathlib import Path

import click

from tests.benchmark import builds, reading

PARTS = ("page", "log", "seeds", "builds", "contents")


class Report:
    """Prints Markdown rows as they are measured, and the goals at the end."""

    def __init__(self):
        self.goals = []
        self.line("| Input | Tool | Wall s | CPU s | Peak MB | Site MB | Against Pullbook |")

    def line(self, text):
        click.echo(text)

    def cost(self, label, tool, cost, site_size, ours=None):
        size = f"{site_size:,.0f}" if site_size else ""
        ratio = f"{cost.wall / ours.wall:.2f}" if ours else ""
        self.line(
            f"| {label} | {tool} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.memory:,.0f} | {size} | {ratio} |"
        )

    def at_most(self, name, value, limit, unit):
        self.goals.append((name, _figure(value, unit), f"at most {limit:,}", value <= limit))

    def at_least(self, name, value, limit, unit):
        self.goals.append((name, _figure(value, unit), f"at least {limit:,}", value >= limit))


def _figure(value, unit):
    return f"{value:.3g} {unit}" if value < 100 else f"{value:,.0f} {unit}"


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--size", "sizes", multiple=True, type=int, default=(1000, 10_000, 100_000))
@click.option("--peers/--no-peers", "with_peers", default=True)
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="A real saved page to read.")
@click.option("--clone", type=click.Path(exists=True, path_type=Path), help="A real history to read.")
@click.option("--tags", default=r"v\d", help="Which of that clone's tags are releases.")
def main(parts, sizes, with_peers, page, clone, tags):
    """Measure PARTS, or all of them. Exits 1 if a goal is missed."""
    if "contents" in parts and not clone:
        raise click.UsageError("`contents` needs a real history. Pass --clone.")
    parts = parts or PARTS
    if "builds" in parts and with_peers and not shutil.which("hugo"):
        raise click.UsageError("Hugo is not on PATH. Install it, or pass --no-peers.")
    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "page" in parts:
            reading.page(report, page)
        if "log" in parts:
            reading.log(scratch, report, clone, tags)
        if "seeds" in parts:
            builds.five_seeds(scratch, report)
        if "builds" in parts:
            builds.builds(scratch, report, sorted(sizes), with_peers)
        if "contents" in parts and clone:
            builds.contents(scratch, report, clone, tags)
    report.line("\n| Measure | Result | Goal | Met |")
    for name, result, goal, is_met in report.goals:
        report.line(f"| {name} | {result.strip()} | {goal} | {'yes' if is_met else '**no**'} |")
    raise SystemExit(not all(is_met for *_, is_met in report.goals))


main()
