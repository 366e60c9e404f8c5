"""Okabe and Ito's colours, which stay apart under colour blindness, and markers to go with them."""

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#777777")
MARKERS = "osD^v<>P"  # One more than the colours, so that no pair of both repeats soon.
