"""Reading corpora, previewing them and checking them."""
