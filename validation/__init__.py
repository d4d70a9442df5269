"""Measurements of the models against independent references. The tests run short versions."""
