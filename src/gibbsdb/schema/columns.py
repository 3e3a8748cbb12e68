"""The cartridge's column types, and shorthand for commented columns."""

from typing import Any

from sqlalchemy import Column, ForeignKey, Integer, MetaData
from sqlalchemy.types import UserDefinedType

metadata = MetaData(
    naming_convention={"ix": "%(table_name)s_%(column_0_N_name)s_idx", "ck": "%(table_name)s_%(constraint_name)s"}
)


class Mol(UserDefinedType[str]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "mol"


class BitFingerprint(UserDefinedType[str]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "bfp"


def required(name: str, kind: Any, comment: str, *args: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, *args, comment=comment, nullable=False, **options)


def optional(name: str, kind: Any, comment: str, *args: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, *args, comment=comment, nullable=True, **options)


def identifier(name: str, comment: str) -> Column[Any]:
    return required(name, Integer, comment, primary_key=True, autoincrement=False)


def reference(
    table: str, name: str, comment: str, *, deferred: bool = False, nullable: bool = False, **options: Any
) -> Column[Any]:
    key = ForeignKey(f"{table}.{name}", deferrable=deferred or None, initially="DEFERRED" if deferred else None)
    return Column(name, Integer, key, comment=comment, nullable=nullable, **options)


def source_id(**options: Any) -> Column[Any]:
    return reference("sources", "source_id", "The release of a source that this row came from.", **options)


def compound_id(**options: Any) -> Column[Any]:
    return reference("compounds", "compound_id", "The compound.", **options)


def reaction_id(**options: Any) -> Column[Any]:
    return reference("reactions", "reaction_id", "The stored reaction.", **options)
