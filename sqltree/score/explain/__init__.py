"""Why a row got its score."""
