"""What `toolrig connect` tells a client."""
