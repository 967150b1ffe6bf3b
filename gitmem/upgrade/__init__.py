"""One-time migrations from the first release. Nothing else knows its forms."""
