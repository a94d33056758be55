"""The modules of generate.py."""
