"""The papers' methods and their trainer. Only this package imports PyTorch."""
