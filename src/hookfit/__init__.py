"""Fit and rank PROTAC concentration-response curves, hook and all."""
