"""The training columns in the forms that the searches read: sorted, binned and sampled."""
