"""Tables that hold their own doses."""
