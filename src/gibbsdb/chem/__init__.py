"""Pure chemistry: no database, no files of the user."""
