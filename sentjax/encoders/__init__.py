"""Pretrained encoders. Importing these modules does not import PyTorch."""
