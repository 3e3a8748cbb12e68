"""One module a source: bytes in, records and rejections out."""
