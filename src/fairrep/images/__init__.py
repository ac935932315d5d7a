"""Images to a matrix: CIFAR-100, folders of files, and the backbones."""
