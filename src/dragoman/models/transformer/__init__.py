"""A converted Transformer as ONNX Runtime graphs, which a search can step through."""
