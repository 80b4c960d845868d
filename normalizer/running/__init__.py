"""How a job runs: batches, workers, comparisons and the places of its outputs."""
