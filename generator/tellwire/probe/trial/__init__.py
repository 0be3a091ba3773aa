"""One run of a real host with a bundle whose every answer is recorded."""
