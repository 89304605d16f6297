"""The Streamlit app. It draws, and calls Workspace."""
