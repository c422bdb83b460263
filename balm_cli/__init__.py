"""The `balm` command."""
