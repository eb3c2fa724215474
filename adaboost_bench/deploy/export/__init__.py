"""A fitted model, with its preprocessing, as an ONNX graph that computes in float64 as we do."""
