"""Run the parts of the benchmark, and print a table of their rows."""

import tempfile
from pathlib import Path

import click

from tests.benchmark import builds, questions, reading, scaling
from tests.benchmark.bench import RELEASED, Bench
from tests.benchmark.measure import RunError
from tests.benchmark.report import HEADER, Row

PARTS = {
    "upgrade": questions.upgrade,
    "builds": builds.builds,
    "tags": scaling.tags,
    "seeds": builds.five_seeds,
    "largest": scaling.largest,
    "check": questions.check,
    "log": questions.log,
    "interface": questions.large_interface,
    "growth": scaling.growth,
    "page": reading.page,
}
_PATH = click.Path(exists=True, resolve_path=True, path_type=Path)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--clones", type=_PATH, help="A file that lists real clones. Default: made histories.")
@click.option("--large-clone", type=_PATH, help="For `interface`: a clone with two tags.")
@click.option("--large-package", default="torch", show_default=True, help="The package in that clone.")
@click.option("--code", type=_PATH, help="For `upgrade` and `check`: a project that uses the package.")
@click.option("--page", type=_PATH, help="For `page`: a real saved page.")
@click.option("--released", "program", type=_PATH, help=f"The `pullbook` of {RELEASED}, if it is installed.")
@click.option("--pairs", type=click.IntRange(1), default=3, show_default=True, help="Runs of each side.")
@click.option("--scale", type=click.FloatRange(0), default=1.0, help="Multiplies the size of made input.")
def main(parts, **options):
    """Measure PARTS, or all of them. A missed goal is reported, and only a run that fails exits 1."""
    rows, has_failed = [], False
    with tempfile.TemporaryDirectory(prefix="pullbook-bench-") as scratch:
        bench = Bench(Path(scratch), **options)
        for name in (name for name in PARTS if name in parts or not parts):
            try:
                for row in PARTS[name](bench):
                    click.echo(str(row))
                    rows.append(row)
            except RunError as error:
                click.echo(f"error: {name}: {error}", err=True)
                rows.append(Row(f"The part `{name}`", "Failed", is_met=False))
                has_failed = True
    click.echo("\n".join(["", HEADER, *map(str, rows)]))
    raise SystemExit(has_failed)


if __name__ == "__main__":
    main()
