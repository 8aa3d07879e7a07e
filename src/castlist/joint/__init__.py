"""One space for faces and voices, usable without PyTorch."""
