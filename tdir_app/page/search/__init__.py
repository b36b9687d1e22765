"""The Search tab. The search itself is kept in the browser: see question.js."""
