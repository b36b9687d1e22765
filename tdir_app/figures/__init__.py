"""Plotly figures. They know the core, and nothing of Gradio."""
