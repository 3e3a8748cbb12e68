"""What a long-lived connection must check before it answers from memory."""

from typing import Any, NamedTuple

from psycopg import Cursor

# alembic_version is locked first, here and by a restore, so that the two cannot deadlock.
_STATE = """SELECT tableoid, version_num,
                   (SELECT count(*) + count(withdrawn_at) FROM sources) + (SELECT count(*) FROM retirements),
                   (SELECT run_id FROM promotions WHERE model = %s ORDER BY promotion_id DESC LIMIT 1)
            FROM alembic_version"""


class State(NamedTuple):
    tables_id: int  # a restore makes every table anew, and so changes this
    revision: str
    catalogue_changes: int
    promoted_run: int | None

    def has_tables_of(self, other: State) -> bool:
        return self.tables_id == other.tables_id and self.revision == other.revision


def read_state(cursor: Cursor[Any], model: str) -> State:
    """A cursor that is kept for this has less to set up."""
    return State(*cursor.execute(_STATE, [model], prepare=True).fetchall()[0])
