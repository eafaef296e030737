"""Why a line may not fail, though what it uses has changed."""
