"""The second paper's scenarios."""
