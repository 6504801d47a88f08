"""The recommenders under audit, each an async function from Request to Answer."""
