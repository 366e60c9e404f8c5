"""Lu, Wang, Hu and Zhang (2019), on Lipschitz bandits with heavy-tailed rewards."""
