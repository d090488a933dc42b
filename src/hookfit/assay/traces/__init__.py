"""Time courses: from the many reads of a well to the few numbers that stand for it."""
