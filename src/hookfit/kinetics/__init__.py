"""Time courses: how deep the effect is at each time, how fast it comes and how long it lasts."""
