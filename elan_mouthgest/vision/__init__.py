"""From a video file to aligned pictures of one signer's mouth."""
