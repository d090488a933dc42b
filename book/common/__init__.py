"""What several chapters use and the library does not: choosing compounds, figures and tables."""
