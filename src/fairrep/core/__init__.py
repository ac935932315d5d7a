"""What every layer shares: labels, splits, batched networks, devices and files."""
