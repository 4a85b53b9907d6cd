"""What the exact grower and the histogram grower share."""
