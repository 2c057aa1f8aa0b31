"""The hand record, and each format's writer and reader."""
