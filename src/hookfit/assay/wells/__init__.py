"""The one tidy table of wells: groups, checks, normalisation and plate QC."""
