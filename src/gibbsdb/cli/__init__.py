"""Thin Typer commands, by subject. Each imports what it needs, so that none waits for another's libraries."""
