"""What changes the database: the work behind the commands and the flows."""
