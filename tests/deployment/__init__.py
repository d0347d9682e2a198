"""Installing, serving and scaling out."""
