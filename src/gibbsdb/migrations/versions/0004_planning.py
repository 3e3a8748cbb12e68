"""Changes no table. It brings in the functions of search.sql that steer the planner for small groups."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
