"""What a conversation means: posts, trees, features and the model that scores them."""
