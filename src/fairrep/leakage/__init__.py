"""What an output gives away: attackers, bounds and the verdict."""
