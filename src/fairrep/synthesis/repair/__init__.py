"""The same table, with what it tells of the sensitive columns taken out."""
