"""Adapts Triton and CPU PyTorch to the stand-in HIP library."""
