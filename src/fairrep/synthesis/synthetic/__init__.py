"""New rows that train a fair classifier, and the test of that on real rows."""
