"""Bandits on a metric space: Lu, Wang, Hu and Zhang (2019), and its baseline."""
