"""Training on a site of your own: pre-filled labels, then fine-tuning."""
