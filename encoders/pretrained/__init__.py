"""Sentence encoders that others trained, from the Hugging Face Hub or a folder."""
