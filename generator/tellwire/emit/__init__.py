"""From the model to files: emitters return text, and one writer puts it on disk."""
