"""What only earlier releases need. No code outside this folder knows a study by its name."""
