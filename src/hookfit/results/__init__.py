"""A whole analysis, from files to the tables that people read."""
