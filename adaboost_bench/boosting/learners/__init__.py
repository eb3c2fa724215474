"""The weak learners as a booster sees them: what to fit in a round, and how to show it."""
