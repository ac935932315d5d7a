"""Downloads, one loader per public data set, and the split type that they all yield."""
