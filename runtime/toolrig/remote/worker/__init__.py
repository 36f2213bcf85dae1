"""The side that dials a controller and runs its calls."""
