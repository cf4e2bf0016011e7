"""What the user asks for: settings, their flat spelling as options, and their validation."""
