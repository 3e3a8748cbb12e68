"""The command group, and the options that several commands share."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from gibbsdb.api.output import RowFormat

app = typer.Typer(
    help="Gibbs energies of biochemical reactions, in PostgreSQL with the RDKit cartridge.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


Format = Annotated[
    RowFormat | None,
    typer.Option("--format", case_sensitive=False, help="Default: what -o's extension says, else table."),
]
Output = Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write the rows to a file.")]
Model = Annotated[str | None, typer.Option(help="Use the promoted run of this model. Default: gp.")]
RunId = Annotated[int | None, typer.Option("--run", help="Use this run.")]
Ph = Annotated[float, typer.Option("--ph")]
IonicStrength = Annotated[float, typer.Option(help="In M.")]
Pmg = Annotated[float, typer.Option("--pmg", help="−log10 of free Mg²⁺ in M.")]
Temperature = Annotated[float, typer.Option(help="In K. Formation energies are held constant in temperature.")]
Dask = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", envvar="GIBBSDB_DASK", help="A Dask scheduler, for work on many molecules."),
]
AcceptKegg = Annotated[bool, typer.Option("--accept-kegg-terms", help="Confirm that your use of KEGG is academic.")]


def workers(dask: str | None) -> AbstractContextManager[None]:
    if not dask:
        return nullcontext()
    from gibbsdb.flows.cluster import on_cluster

    return on_cluster(dask)


def assignments(items: list[str] | None, option: str) -> dict[str, str]:
    """NAME=VALUE pairs. The name may itself hold an equals sign, as a SMILES can."""
    pairs = [item.rpartition("=") for item in items or []]
    if not all(name and value for name, _, value in pairs):
        raise typer.BadParameter("write NAME=VALUE", param_hint=option)
    return {name.strip(): value.strip() for name, _, value in pairs}
