"""Metabolic models and pathways."""
