"""The one training loop, and what makes its step fast."""
