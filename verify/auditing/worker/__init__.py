"""What runs beside the target: Python 3.8 or newer, with the standard library alone."""
