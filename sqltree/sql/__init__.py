"""Rendering and spelling SQL."""
