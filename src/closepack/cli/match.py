"""`closepack match`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from closepack.cli.output import Batch, JsonFlag, show
from closepack.errors import blamed_on
from closepack.progress import note, track

if TYPE_CHECKING:
    from closepack.powder.match import Ranking


def match(
    pattern: Annotated[
        Path,
        typer.Argument(
            metavar="PATTERN", help="Columns of 2θ and intensity, or a GSAS, powder CIF or instrument's file."
        ),
    ],
    crystals: Annotated[
        list[Path],
        typer.Argument(metavar="RUN_FOLDER|CRYSTAL...", help="The folders of runs, or crystal files."),
    ],
    wavelength: Annotated[
        str | None, typer.Option(metavar="A", help="In Å, or an anode such as Cu. The default is the file's.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Rank crystals against a measured powder pattern, fitting the cell of each."""
    from closepack.powder.match import match_pattern
    from closepack.powder.observed import observe
    from closepack.powder.read import read_pattern
    from closepack.powder.sources import read_candidates

    measured = read_pattern(pattern, wavelength)
    with blamed_on(pattern):
        observed = observe(measured)
    with Batch() as batch:
        ranking = match_pattern(observed, track(read_candidates(crystals, batch.report), "Fitting cells"))
        rows = [ranking.row(index) for index in range(len(ranking.phases))]
        if as_json:
            for row in rows:
                show(row, as_json)
        else:
            _print_table(rows)
        note(_summary(ranking))


def _print_table(rows: list[dict[str, Any]]) -> None:
    width = max(2, *(len(row["id"]) for row in rows))
    axes = "".join(f"{name:>9}" for name in ("a", "b", "c", "alpha", "beta", "gamma"))
    print(f"{'id':{width}}  score  verdict {axes}  strain")
    for row in rows:
        cell = "".join(f"{value:9.3f}" for value in row["cell"])
        print(
            f"{row['id']:{width}}  {row['score']:.3f}  {row['verdict']:8}{cell}  {row['strain']:6.1%}",
            flush=True,
        )


def _summary(ranking: "Ranking") -> str:
    best = ranking.row(0)
    if best["verdict"] == "solved":
        return f"Solved: {best['id']}."
    if best["verdict"] == "no":
        lines = [
            f"No crystal fits at {ranking.observed.wavelength:g} Å. Check the wavelength, search more "
            "widely, or look for another phase in the sample."
        ]
    else:
        lines = [f"{best['id']} is possible, but not solved: {ranking.doubt}."]
    if best["left_over_deg"]:
        angles = ", ".join(f"{angle:.2f}" for angle in best["left_over_deg"])
        lines.append(f"The strongest peaks left over by {best['id']} are at 2θ = {angles}°.")
    if best["second_phase"]:
        lines.append(f"{best['second_phase']} would explain them, as a second phase.")
    return "\n".join(lines)
