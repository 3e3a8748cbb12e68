"""Tables, drawings, figures and the report."""
