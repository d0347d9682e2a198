"""Words with exact offsets, and the pretrained encoder."""
