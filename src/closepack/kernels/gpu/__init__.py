"""The batch kernels on an NVIDIA GPU, compiled from the same source, with one pose for each thread."""
