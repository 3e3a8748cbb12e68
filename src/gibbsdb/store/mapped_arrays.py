"""Arrays as mapped files, which load at once, and of which several processes hold one copy between them."""

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from gibbsdb.store.connection import Connection, scalar
from gibbsdb.store.runs import read_arrays

_KEPT_GROUPS = 12

type NamedArrays = Iterable[tuple[str, np.ndarray]]


def write_once(folder: Path, arrays: Callable[[], NamedArrays], kept: int) -> None:
    """Make the folder whole or not at all, unless it is there. Of those beside it, only the newest are `kept`."""
    from filelock import FileLock

    draft = folder.with_name(".draft")
    with FileLock(folder.with_name(".lock")):
        if folder.exists():
            return
        shutil.rmtree(draft, ignore_errors=True)
        for older in sorted(folder.parent.glob("[!.]*"), key=lambda path: path.stat().st_mtime, reverse=True)[kept:]:
            shutil.rmtree(older.rename(draft))  # a file that is deleted stays whole for those who have mapped it
        draft.mkdir()
        try:
            for name, array in arrays():
                with (draft / f"{name}.npy").open("wb") as file:
                    np.save(file, array, allow_pickle=False)
                    file.flush()
                    os.fsync(file.fileno())
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def map_folder(folder: Path) -> dict[str, np.ndarray]:
    """Raises FileNotFoundError if the folder is not there."""
    return {path.stem: np.asarray(np.load(path, mmap_mode="c")) for path in folder.iterdir()}


def mapped_arrays(folder: Path, connection: Connection, fit_id: int, group: str = "") -> dict[str, np.ndarray]:
    """What `read_arrays` gives. The first process to ask writes them into the folder."""
    checksum = scalar(connection, "SELECT checksum FROM fits WHERE fit_id = %s", [fit_id])
    own = folder / "fits" / f"{fit_id}-{checksum}-{group}"
    own.parent.mkdir(exist_ok=True)
    write_once(own, lambda: read_arrays(connection, fit_id, group).items(), _KEPT_GROUPS)
    return map_folder(own)
