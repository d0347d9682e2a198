"""Networks as portable graphs: exported from PyTorch once, then served without it."""
