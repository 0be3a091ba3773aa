"""Capability tables and settings: load, validate, model and compare them."""
