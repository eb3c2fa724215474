"""From a config to results: the plan, the fold cache, and where the fits run."""
