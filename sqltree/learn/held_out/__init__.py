"""What held-out rows tell of a model: its figures, its intervals and the importance of its features."""
