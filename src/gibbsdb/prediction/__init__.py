"""A run's answers. Nothing here writes, except that training has it store species and features."""
