"""The public jobs. Each divides its input into batches, maps a worker over them and merges."""
