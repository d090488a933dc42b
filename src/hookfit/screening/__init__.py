"""Many curves: batches, workers and clusters."""
