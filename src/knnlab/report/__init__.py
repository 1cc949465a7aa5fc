"""Tables, figures, verdicts and the page, drawn from recorded results."""
