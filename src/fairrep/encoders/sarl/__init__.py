"""SARL: the closed-form encoder of Sadeghi, Yu and Boddeti (2019). See docs/method.md."""
