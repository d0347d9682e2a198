"""The `openslot` command, and the scoring and trials that it shares with the benchmarks."""
