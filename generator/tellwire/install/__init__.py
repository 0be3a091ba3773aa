"""Putting a bundle in a host, taking it out, and finding out why nothing arrives."""
