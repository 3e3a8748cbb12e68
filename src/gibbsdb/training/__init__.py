"""From the stored sources to a sealed run."""
