"""Move boundaries by rules, and change nothing else."""
