"""Slice classifiers. Their options module imports neither torch nor scikit-learn."""
