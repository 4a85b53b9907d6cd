"""A model as SQL for other people's queries."""
