"""The image backbone: its network, its training and the extraction of features."""
