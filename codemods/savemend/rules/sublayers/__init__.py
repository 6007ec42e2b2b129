"""Layers that their parent doesn't track."""
