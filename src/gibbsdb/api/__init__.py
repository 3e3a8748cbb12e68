"""What users import, and the steps that the flows wire together."""
