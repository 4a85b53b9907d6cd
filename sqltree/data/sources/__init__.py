"""What an engine needs to open data: the `Source` that it gives, and the files that a path means."""
